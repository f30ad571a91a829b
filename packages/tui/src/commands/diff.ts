import { plural, printable, UserError } from "@rein/core";
import { runGit } from "@rein/settings";
import { parsePatch, type StructuredPatch } from "diff";
import type { App } from "../app.ts";
import { page } from "../dialogs/pager.ts";
import type { Stage } from "../stage.ts";
import { describeChanges, renderDiff } from "../text/diff.ts";
import { rule } from "../text/layout.ts";
import { bold, green, muted } from "../text/style.ts";

export async function run(app: App): Promise<void> {
  const { stage } = app;
  const { config } = stage;
  if (!config.isGitRepository)
    throw new UserError("/diff needs a git repository. Ctrl+O shows this conversation's edits.");
  const git = async (...args: string[]): Promise<string> => {
    const { exitCode, stdout, stderr } = await runGit(config, args, { cwd: config.projectRoot });
    if (exitCode !== 0) throw new UserError(`git ${args[0]} failed: ${stderr.trim()}`);
    return stdout;
  };
  const hasCommit = (await runGit(config, ["rev-parse", "--verify", "-q", "HEAD"])).exitCode === 0;
  const [patch, status] = await Promise.all([
    git("diff", "--no-color", "--src-prefix=a/", "--dst-prefix=b/", hasCommit ? "HEAD" : "--cached"),
    git("status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal"),
  ]);
  const diffs = parsePatch(patch).filter(({ oldFileName, newFileName }) => oldFileName ?? newFileName);
  const untracked = status.split("\0").flatMap((line) => (line.startsWith("?? ") ? printable(line.slice(3)) : []));
  if (diffs.length + untracked.length === 0) return app.say("There are no uncommitted changes.");

  const sections = diffs.map((diff) => () => renderFile(diff, stage));
  if (untracked.length > 0) {
    sections.push(() => [rule(stage.columns, bold("Untracked")), ...untracked.map((path) => green(`  ${path}`))]);
  }
  const title = `${plural(diffs.length + untracked.length, "file")} changed`;
  await stage.dialogs.open((exchange) => page(exchange, { title, sections }));
}

function renderFile({ oldFileName, newFileName, hunks, isBinary }: StructuredPatch, stage: Stage): string[] {
  const names = [oldFileName, newFileName].flatMap((name) => /^[ab]\/(.*)/s.exec(name ?? "")?.[1] ?? []);
  const diff = { path: names.at(-1) ?? "", hunks };
  const title = `${bold(printable([...new Set(names)].join(" → ")))} ${describeChanges(diff)}`.trimEnd();
  const note = muted(isBinary ? "  A binary file, which is not shown" : "  No change to its text");
  return [rule(stage.columns, title), ...(hunks.length > 0 ? renderDiff(diff, stage) : [note]), ""];
}
