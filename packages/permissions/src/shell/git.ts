// The forms of git that only look. Options are matched whole, so an abbreviation of a dangerous one is not among them.
import { type Effects, harmless, lists, reads, type Use } from "./effects.ts";
import { parseOptions } from "./options.ts";
import type { Command } from "./script.ts";
import { type Arg, knownArg } from "./words.ts";

export interface GitCall {
  subcommand: string;
  args: Arg[];
  /** After `-C`. Undefined when it is not known. */
  directory: string | undefined;
  /** Whether options before the subcommand change git's configuration or repository. */
  reconfigured: boolean;
}

/** Matches `--name` and `--name=value` for each of `long`, and the short forms in `short`. */
function accepting(short: string, long: string): RegExp {
  return new RegExp(`^(--|-(${short})|--(${long.trim().split(/\s+/).join("|")})(=.*)?)$`, "s");
}

const DIFF = `stat numstat shortstat dirstat summary compact-summary name-only name-status raw patch no-patch unified
  cached staged merge-base color no-color color-words word-diff color-moved check exit-code quiet diff-filter minimal
  patience histogram find-renames no-renames ignore-all-space ignore-space-change ignore-blank-lines ignore-cr-at-eol
  ignore-space-at-eol function-context no-ext-diff no-textconv no-prefix ignore-submodules`;
const REVISIONS = `all branches tags remotes oneline graph decorate no-decorate pretty format abbrev abbrev-commit date
  relative-date max-count skip since after until before author committer grep invert-grep all-match regexp-ignore-case
  merges no-merges first-parent reverse topo-order date-order follow left-right cherry-pick ancestry-path not count
  parents source simplify-by-decoration no-walk full-history`;
const HISTORY = accepting(String.raw`\d+|n\d*|[pusrwbziEWgmc]|[UMC]\d*%?|[SG].*`, `${DIFF} ${REVISIONS}`);
const REFS = "list contains no-contains merged no-merged points-at sort format color no-color column no-column";

const LOOKING = new Map<string, RegExp>(
  Object.entries({
    status: accepting(
      "[sbz]+|[sb]*u(no|all|normal)?",
      "short branch porcelain long untracked-files ignored show-stash no-renames",
    ),
    diff: HISTORY,
    log: HISTORY,
    show: HISTORY,
    "rev-list": accepting(String.raw`\d+|n\d*`, REVISIONS),
    shortlog: accepting(String.raw`[sne]+|\d+`, `summary numbered email ${REVISIONS}`),
    blame: accepting("[wlsetfnp]+|L.*", "porcelain line-porcelain date show-email abbrev since"),
    branch: accepting("[arvl]+", `all remotes verbose show-current ${REFS}`),
    tag: accepting(String.raw`l|n\d*`, REFS),
    remote: accepting("v", "verbose"),
    "rev-parse": accepting(
      "q",
      "short verify quiet abbrev-ref symbolic-full-name show-toplevel show-prefix show-cdup git-dir git-common-dir absolute-git-dir is-inside-work-tree is-bare-repository is-shallow-repository",
    ),
    "ls-files": accepting(
      "[cdmoisuzt]+",
      "cached deleted modified others ignored stage unmerged exclude-standard directory full-name error-unmatch eol",
    ),
    "ls-tree": accepting("[rdtlz]+", "name-only long full-tree full-name abbrev"),
    "cat-file": accepting("[ptse]", "-"),
    "check-ignore": accepting("[vqn]+", "verbose quiet no-index"),
    describe: accepting("-", "tags always all long abbrev dirty exact-match match contains"),
    "merge-base": accepting("a", "all is-ancestor fork-point octopus"),
    "show-ref": accepting("[dsq]", "head heads tags verify hash"),
    "for-each-ref": accepting("-", `count ${REFS}`),
    "stash list": accepting(String.raw`\d+`, "oneline date"),
    "stash show": accepting("p", "stat patch name-only name-status numstat"),
    "worktree list": accepting("v", "porcelain verbose"),
    "remote get-url": accepting("-", "push all"),
    reflog: accepting(String.raw`\d+|n\d*`, "oneline date all"),
    config: accepting("-", "get global local"),
  }),
);

export const GIT_GREP = `-nilLcwvEFPGhHIoqzWpa -eABCm= --cached --untracked --line-number --ignore-case --count --word-regexp
  --files-with-matches --name-only --invert-match --extended-regexp --fixed-strings --perl-regexp --heading --break
  --full-name --color --no-color --and --or --not --all-match --only-matching`;

export function readGitCall({
  args: [, ...all],
  directory: start,
}: Pick<Command, "args" | "directory">): GitCall | undefined {
  const spec =
    "-pP -Cc= --no-pager --paginate --no-optional-locks --literal-pathspecs --no-replace-objects --bare --git-dir= --work-tree= --namespace= --config-env= --exec-path --version";
  const parsed = parseOptions(all, spec, { untilOperand: true });
  const [first = knownArg("version"), ...args] = parsed?.operands ?? [];
  if (!parsed || first.value === undefined) return undefined;
  const directory = parsed.values("-C").reduce<string | undefined>((from, { value }) => {
    if (value?.startsWith("/")) return value;
    return from === undefined || value === undefined ? undefined : `${from}/${value}`;
  }, start);
  const reconfigured = parsed.options.some(
    ({ name }) => !/^(-[CP]|--no-pager|--no-optional-locks|--version)$/.test(name),
  );
  const pair = `${first.value} ${args[0]?.value}`;
  if (LOOKING.has(pair)) return { subcommand: pair, args: args.slice(1), directory, reconfigured };
  return { subcommand: first.value, args, directory, reconfigured };
}

export function onlyLooks({ subcommand, args, reconfigured }: GitCall): boolean {
  const words = args.map(({ value }) => value);
  if (reconfigured || !words.every((word) => word !== undefined)) return false;
  if (subcommand === "version") return words.length === 0;
  if (subcommand === "grep") return parseOptions(args, GIT_GREP) !== undefined;
  const accepted = LOOKING.get(subcommand);
  if (!accepted || !words.every((word) => !word.startsWith("-") || accepted.test(word))) return false;

  const operands = words.filter((word) => !word.startsWith("-"));
  switch (subcommand) {
    case "branch":
    case "tag":
      // Given a name, these create it, unless an option has put them in list mode.
      return (
        operands.length === 0 ||
        words
          .slice(0, words.findIndex((word) => !/^-[arv]+$/.test(word)) + 1)
          .some((word) => /^(-l|--(list|(no-)?(contains|merged)|points-at))$/.test(word))
      );
    case "remote":
      return operands.length === 0;
    case "reflog":
      return operands.length === 0 || /^(show|HEAD)$/.test(operands[0] ?? "");
    case "config":
      // Other keys can hold tokens.
      return operands.length === 1 && /^(user|core|init|branch|pull|push)\.[\w./-]+$/.test(operands[0] ?? "");
    default:
      return true;
  }
}

function messageFiles(args: Arg[]): Arg[] {
  return args.flatMap((arg, index) => {
    if (/^(-[a-z]*F|--file?)$/.test(args[index - 1]?.value ?? "")) return arg;
    const attached = /^(?:-[aqsnv]*F|--file?=)(.+)$/s.exec(arg.value ?? "")?.[1];
    return attached ? knownArg(attached) : [];
  });
}

/** Whether it can put ignored files in the index or a stash. */
export function takesIgnoredFiles({ subcommand, args }: GitCall): boolean {
  const flag = subcommand === "stash" ? /^(-\w*a|--a)/ : /^(-\w*f|--f)/;
  return /^(add|stage|stash)$/.test(subcommand) && args.some(({ head }) => flag.test(head));
}

export function gitEffects(_args: Arg[], command: Command): Effects | undefined {
  const call = readGitCall(command);
  if (!call) return undefined;
  const { subcommand, directory } = call;
  const at = (arg: Arg): Arg =>
    arg.value === undefined || arg.value.startsWith("/") || directory === undefined
      ? arg
      : { ...arg, value: `${directory}/${arg.value}` };
  const operands = call.args.filter(({ head }) => !head.startsWith("-")).map(at);
  if (!onlyLooks(call)) {
    // These take names or messages, and show no content but a message's file.
    if (/^(rm|commit|checkout|switch|branch|tag|push|pull|fetch|merge|rebase|reset)$/.test(subcommand))
      return { kind: "unknown", uses: reads(messageFiles(call.args).map(at)) };
    return { kind: "unknown", uses: operands.map((arg): Use => ({ how: "mention", arg })) };
  }
  const repository = lists([directory === undefined ? { text: "-C", head: "", sketch: "" } : knownArg(directory)]);
  if (subcommand === "blame") return harmless([...repository, ...reads(operands)]);
  // Given a path outside the repository, `git diff` compares any two files.
  return harmless([...repository, ...(subcommand === "diff" ? lists(operands) : [])]);
}
