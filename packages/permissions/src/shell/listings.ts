// Commands that print file names for another to use: `find | xargs`, `find -exec` and `grep -l | xargs`.
import { matchesWildcards } from "@rein/core";
import type { Descent } from "./effects.ts";
import { effectsOf } from "./programs.ts";
import type { Command } from "./script.ts";
import type { Arg } from "./words.ts";

/** A place whose files a command may name. */
export interface Listed {
  arg: Arg;
  descent: Descent;
}

/** Short options that take no value, and leave the output of `-l` a list of names. */
const PLAIN_LETTERS = new Map([
  ["grep", "lrnisEFwI"],
  ["rg", "lnisFw"],
]);

/** Where the names that `command` prints come from, or undefined if it may print anything else. */
export function listingOf(command: Command): Listed[] | undefined {
  const { name = "", args } = command;
  const action = args.findIndex(({ value }) => value === "-exec");
  const listing = name === "find" && action > 0 ? args.slice(0, action) : args;
  const words = listing.map(({ value }) => value ?? "-");
  const { kind, uses } = effectsOf({ ...command, args: listing });
  if (kind !== "harmless" || words.includes("-")) return undefined;
  if (name === "find") {
    // Past the first action, another branch may hand over other files.
    const branches = action > 0 && args.slice(action + 1).some(({ value }) => /^-(exec|ok)/.test(value ?? ""));
    if (branches || words.some((word) => /^-(printf|ls)$/.test(word))) return undefined;
    return uses.map(({ arg }) => ({ arg, descent: nameFilter(words.slice(1 + uses.length)) }));
  }
  const letters = PLAIN_LETTERS.get(name);
  const plain = new RegExp(`^(-[${letters}]+|--(include|exclude|exclude-dir|glob|type)=.*)$`);
  const options = words.filter((word) => word.startsWith("-"));
  const namesOnly = options.every((word) => plain.test(word)) && options.some((word) => /^-\w*l/.test(word));
  if (!letters || !namesOnly || command.input || uses.length === 0) return undefined;
  return uses.map((use) => ({ arg: use.arg, descent: ("descent" in use && use.descent) || {} }));
}

/** Only a leading `-name`, in an expression without alternatives, is sure to hold for every file. */
function nameFilter(expression: string[]): Descent {
  const [, pattern] = /^(?:-(?:type|maxdepth)\0\w+\0)*-name\0([\w*.-]+)(?:\0|$)/.exec(expression.join("\0")) ?? [];
  if (pattern === undefined || expression.some((word) => /^(-or?|,)$/.test(word))) return {};
  return { skipsFile: (name) => !matchesWildcards(pattern, name) };
}
