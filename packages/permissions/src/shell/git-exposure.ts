// Which files' content a git command would print. git is asked for the names, since history holds deleted files too.
import { resolve } from "node:path";
import { type Config, runGit } from "@rein/settings";
import { GIT_GREP, type GitCall, onlyLooks, takesIgnoredFiles } from "./git.ts";
import { parseOptions } from "./options.ts";
import { type Arg, knownArg } from "./words.ts";

const SHOWS_CONTENT =
  /^(diff.*|show|grep|cat-file|blame|annotate|archive|bundle|format-patch|fast-export|whatchanged|range-diff|checkout-index|unpack-file)$/;
const PATCH = /^(-[a-zA-Z]*[pucmvWL]|-[USG]|--(patch|unified|cc|word-diff|color-words|function-context|check|verbose))/;
const SUMMARY =
  /^(-s|--(no-patch|quiet|raw|name-only|name-status|(num|short|dir)?stat|summary|compact-summary)(=.*)?)$/;
/** Options that change how names are printed, or that a listing cannot be combined with. */
const LAYOUT =
  /^(-[sz]|--(no-patch|quiet|exit-code|check|raw|name-only|name-status|graph|oneline|pretty|format|color.*|word-diff)(=.*)?)$/s;

const COMPUTED_REVISION =
  /^([\w./~^-]*)\$\(git (merge-base|describe|rev-parse|branch)((?: [\w./=~^-]+)*)\)([\w./~^-]*)$/;

/** The call with words such as `$(git merge-base main HEAD)` worked out. */
export async function withRevisions(call: GitCall, config: Config): Promise<GitCall> {
  const { directory: cwd } = call;
  const compute = async (arg: Arg): Promise<Arg> => {
    const [, before, subcommand, rest = "", after] = COMPUTED_REVISION.exec(arg.sketch) ?? [];
    if (arg.value !== undefined || !subcommand || cwd === undefined) return arg;
    const words = rest.split(" ").slice(1);
    if (!onlyLooks({ ...call, subcommand, args: words.map((word) => knownArg(word)) })) return arg;
    const signal = AbortSignal.timeout(config.limits.commandCheckTimeoutMs);
    const { stdout } = await runGit(config, [subcommand, ...words], { cwd, signal });
    return /^\w[\w./-]*\n$/.test(stdout) ? knownArg(before + stdout.trim() + after, arg.text) : arg;
  };
  return { ...call, args: await Promise.all(call.args.map(compute)) };
}

export function showsContent(call: GitCall): boolean {
  const { subcommand } = call;
  const words = call.args.map(({ value }) => value);
  const patch = words.some((word) => word === undefined || PATCH.test(word));
  if (/^(log|stash (show|list)|reflog|status)$/.test(subcommand))
    return patch && !(subcommand === "status" && onlyLooks(call));
  if (/^(add|commit|checkout|restore|reset|stash)$/.test(subcommand)) {
    return words.includes("-p") || words.includes("--patch") || (words.includes("--dry-run") && patch);
  }
  if (subcommand === "diff" && onlyLooks(call) && !patch) return !summarises(words);
  return SHOWS_CONTENT.test(subcommand);
}

/** Only a leading option counts: further on, `--stat` could be another option's value or a path. */
function summarises(words: (string | undefined)[]): boolean {
  const index = words.findIndex((word) => SUMMARY.test(word ?? ""));
  return index >= 0 && words.slice(0, index).every((word) => /^([^-]|--(cached|staged|oneline)$)/.test(word ?? ""));
}

/**
 * The absolute paths whose content `call` prints, or undefined when that cannot be told. `earlier` holds the calls
 * with which the line changes the repository first, so that any file that they can add counts.
 */
export async function filesShownBy(
  call: GitCall,
  config: Config,
  earlier: (GitCall | undefined)[],
): Promise<string[] | undefined> {
  const { subcommand, directory: cwd } = call;
  if (cwd === undefined || !onlyLooks(call)) return undefined;
  if (subcommand === "blame") return []; // Its file is an operand.
  const signal = AbortSignal.timeout(config.limits.commandCheckTimeoutMs);
  const git = async (...args: string[]): Promise<string> => (await runGit(config, args, { cwd, signal })).stdout;
  let failed = false;
  const list = async (...args: string[]): Promise<string> => {
    const { stdout, exitCode } = await runGit(config, args, { cwd, signal });
    failed ||= exitCode > 1;
    return stdout;
  };
  const top = (await git("rev-parse", "--show-toplevel")).replace(/\n$/, "") || cwd;

  const words = call.args.map(({ head }) => head);
  const grep = subcommand === "grep" ? parseOptions(call.args, GIT_GREP) : undefined;
  const operands = grep
    ? grep.operands.slice(grep.has("-e") ? 0 : 1).map(({ head }) => head)
    : words.slice(0, words.includes("--") ? words.indexOf("--") : undefined).filter((word) => !word.startsWith("-"));
  const paths: string[] = [];
  for (const operand of operands.flatMap((word) => (word.includes(":") ? word : word.split(/\.{2,3}(?!\/)/)))) {
    const path = /^(?::\d(?=:)|[^:{]*(?:\{[^}]*\}[^:{]*)*):(.*)$/s.exec(operand)?.[1];
    if (path !== undefined && /^(show|cat-file)$/.test(subcommand))
      paths.push(resolve(/^\.\.?\//.test(path) ? cwd : top, path));
    // A blob or a tree named by its hash has no path to check.
    else if (
      /^(blob|tree)/.test(
        await git("cat-file", "-t", `${operand.replace(/^\^/, "")}${path === undefined ? "^{}" : ""}`),
      )
    )
      return undefined;
  }

  const listings: string[] = [];
  if (grep) {
    const where = ["--cached", "--untracked"].filter((name) => grep.has(name));
    const end = words.indexOf("--");
    const pathspecs = end < 0 ? [] : words.slice(end + 1).slice(Math.max(0, words.length - end - 1 - operands.length));
    const revisions = operands.slice(0, operands.length - pathspecs.length);
    const found = await list("grep", "-lz", ...where, "-e", "", ...revisions, ...(end < 0 ? [] : ["--", ...pathspecs]));
    listings.push(found, found.replace(/(^|\0)[^\0:]*:/g, "$1"));
  } else if (subcommand !== "cat-file" && paths.length < Math.max(1, operands.length)) {
    if (subcommand === "show" && !words.some((word) => PATCH.test(word)) && summarises(words)) return paths;
    const kept = words.filter((word) => !LAYOUT.test(word));
    // Dropping a word must not hand its neighbour to the option before it.
    if (
      words.some(
        (word, i) =>
          LAYOUT.test(word) &&
          /^(-[SGn]|--(grep|author|committer|since|after|until|before|date|diff-filter))$/.test(words[i - 1] ?? ""),
      )
    )
      return undefined;
    const format = subcommand === "log" || subcommand === "show" ? ["--format="] : [];
    listings.push(await list(...subcommand.split(" "), "--name-status", "-z", ...format, ...kept));
  }
  if (earlier.length > 0) {
    const ignoring = earlier.some((one) => !one || takesIgnoredFiles(one)) ? [] : ["--exclude-standard"];
    listings.push(await list("ls-files", "-z", "--full-name", "--cached", "--others", ...ignoring, top));
  }
  if (failed || signal.aborted) return undefined;
  const names = new Set(listings.flatMap((listing) => listing.split("\0")).filter(Boolean));
  return [...paths, ...[...names].flatMap((name) => [resolve(top, name), resolve(cwd, name)])];
}
