import { type Attachment, truncate } from "@rein/core";
import { type Config, runGit } from "@rein/settings";

export const GIT_STATUS_KEY = "git-status";

/** The project's branch, changes and recent commits, or undefined when git cannot tell. */
export async function gitStatus(config: Config, signal: AbortSignal): Promise<Attachment | undefined> {
  const { gitRecentCommits, gitStatusMaxChars } = config.limits;
  const git = async (...args: string[]): Promise<string> => {
    // The model can run git itself, so a missing git or a damaged repository is no reason to stop.
    const result = await runGit(config, args, { root: config.projectRoot, signal }).catch(() => undefined);
    return result?.exitCode === 0 ? Bun.stripANSI(result.stdout).trimEnd() : "";
  };
  const [status, log] = await Promise.all([
    git("status", "--short", "--branch", "--no-ahead-behind"),
    git("log", `--max-count=${gitRecentCommits}`, "--format=%h %<(100,trunc)%s"),
  ]);
  if (!status) return undefined;
  const changes = status.includes("\n") ? truncate(status, gitStatusMaxChars) : `${status}\n(clean)`;
  const commits = log && `\nRecent commits:\n${log.replace(/ +$/gm, "")}`;
  return {
    kind: "git-status",
    role: "user",
    key: GIT_STATUS_KEY,
    text: `Git status, as a snapshot that is not kept up to date:\n${changes}${commits}`,
  };
}
