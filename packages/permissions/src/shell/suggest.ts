// The rule that "always allow" saves for a command: short, and no wider than what was shown.
import { needsExactRule, riskyAssignments } from "./command-rules.ts";
import { launchOf } from "./launchers.ts";
import type { Command } from "./script.ts";
import { writtenText } from "./words.ts";

const MAX_LENGTH = 120;
const WORD = /^[a-z][\w:.-]*$/i;

/** A prefix rule for these would allow running, sending or destroying anything. */
const OPEN_ENDED =
  /^(python[\d.]*|node|ruby|perl|php|lua|tsx|ts-node|[gm]?awk|sed|source|\.|ssh|scp|rsync|curl|wget|nc|socat|dd|rm|rmdir|mv|cp|ln|chmod|chown|kill|pkill|killall|tar|cat|sort|rg|export|sqlite3|psql|mysql)$/;
/** These have subcommands that differ too much in what they can do. */
const SUITES =
  /^(git|gh|npm|pnpm|yarn|bun|deno|uv|pip3?|poetry|cargo|go|dotnet|docker|podman|kubectl|helm|terraform|aws|gcloud|az|apt(-get)?|brew|systemctl)$/;
const NEEDS_ONE_MORE = /^(gh \S+|aws \S+|gcloud \S+|az \S+|docker compose|git (stash|remote|worktree)|\S+ run)$/;
const RUNS_ANYTHING =
  /^(\S+ (exec|x|dlx|eval)|(docker|podman|kubectl) run|git (config|submodule|bisect|rebase)|gh api)$/;

export function suggestRule(command: Command): string | undefined {
  const { name, args, input } = command;
  const words = args.map(({ value }) => value ?? "");
  const [program = ""] = words;
  if (name === undefined || !/^[\w./+-]+$/.test(program)) return undefined;

  const prefix = prefixOf(command, name, words);
  if (prefix) return `${prefix.join(" ")} *`;
  // What such a program does may all be in its input.
  const exact = [...command.assignments, writtenText(args)].join(" ");
  const fixed = args.every(({ value }) => value !== undefined) && input === undefined;
  return fixed && exact.length <= MAX_LENGTH && !/[*\n$`]/.test(exact) ? exact : undefined;
}

function prefixOf(command: Command, name: string, words: string[]): string[] | undefined {
  const [program = "", second = "", third = ""] = words;
  if (riskyAssignments(command).length > 0 || needsExactRule(command) || launchOf(name, command.args.slice(1)))
    return undefined;
  if (/^python[\d.]*$/.test(name) && second === "-m" && /^(pytest|unittest|mypy|ruff)$/.test(third))
    return words.slice(0, 3);
  if (OPEN_ENDED.test(name)) return undefined;
  if (!SUITES.test(name))
    return /^[a-z][a-z-]*$/.test(second) && !/^(mkdir|touch|tee)$/.test(name) ? [program, second] : [program];
  const pair = `${name} ${second}`;
  if (!WORD.test(second) || RUNS_ANYTHING.test(pair)) return undefined;
  if (!NEEDS_ONE_MORE.test(pair)) return [program, second];
  return WORD.test(third) && !OPEN_ENDED.test(third) && !launchOf(third, []) ? words.slice(0, 3) : undefined;
}
