// Matches `Bash(pattern)` rules against one simple command.
import { matchesPhrase, type Rule } from "../rule.ts";
import { readGitCall } from "./git.ts";
import { isHarmlessInEnvironment } from "./hazards.ts";
import { EXACT_RULE_ONLY } from "./launchers.ts";
import { effectsOf } from "./programs.ts";
import type { Command } from "./script.ts";
import { type Arg, knownArg, writtenText } from "./words.ts";

export function isCommandRule({ tool, content }: Rule): boolean {
  return tool === "Bash" && content !== undefined;
}

/** The assignments before a command that could change what it does. `IFS= read` is an idiom. */
export function riskyAssignments({ assignments, name }: Command): string[] {
  return assignments.filter(
    (text) => !isHarmlessInEnvironment(text.split("=")[0] ?? "") && !(name === "read" && text.startsWith("IFS=")),
  );
}

export function needsExactRule(command: Command): boolean {
  const { name = "" } = command;
  return EXACT_RULE_ONLY.has(name) || (name === "find" && effectsOf(command).kind === "unknown");
}

/** An allow takes the narrow reading: the program as it was named, and no assignment that matters. */
export function allows({ content = "" }: Rule, command: Command): boolean {
  if (content.includes("*") && needsExactRule(command) && content !== writtenText(command.args)) return false;
  const plain = command.args.map(({ value, text }) =>
    value !== undefined && /^[^\s"'\\]+$/.test(value) ? value : text || "''",
  );
  const prefixes = riskyAssignments(command).length > 0 ? [command.assignments] : [[], command.assignments];
  const spellings = prefixes.flatMap((prefix) =>
    [writtenText(command.args), plain.join(" ")].map((text) => [...prefix, text].join(" ")),
  );
  // `* --version` is about programs, and must not reach across an assignment.
  const fair = riskyAssignments(command).length === 0 || /^\w+=/.test(content);
  return fair && spellings.some((text) => matchesPhrase(content, text));
}

/** A deny or ask takes the wide reading. `maybe` means that it depends on a value that is not known yet. */
export function restricts({ content = "" }: Rule, command: Command): "yes" | "maybe" | "no" {
  const written = writtenText(command.args);
  if ([written, [...command.assignments, written].join(" ")].some((text) => matchesPhrase(content, text))) return "yes";
  const patterns = [content, content.replace(/^\/\S*\/(?=[^\s*])/, ""), content.replace(/["']/g, "")].map((text) =>
    text.replace(/\s+/g, " "),
  );
  let answer: "maybe" | "no" = "no";
  for (const args of spellingsOf(command)) {
    const words = args.map(({ sketch }) => sketch);
    const unknown = args.findIndex(({ value }) => value === undefined);
    const start = [...words.slice(0, Math.max(0, unknown)), args[unknown]?.head].join(" ");
    for (const pattern of new Set(patterns)) {
      if (matchesPhrase(pattern, words.join(" ")) || matchesInAnyOrder(pattern, words)) return "yes";
      const [fixed = ""] = pattern.replace(/:\*$/, " *").split("*");
      // An unknown word can also expand to nothing.
      if (unknown >= 0 && (`${fixed} `.startsWith(start) || (pattern.includes("*") && start.startsWith(fixed))))
        answer = "maybe";
    }
  }
  return answer;
}

function spellingsOf(command: Command): Arg[][] {
  const { name, args } = command;
  if (name === undefined) return [args];
  const git = name === "git" ? readGitCall(command) : undefined;
  const plain = [knownArg(name), ...args.slice(1)];
  const located = args[0]?.value === undefined ? [] : [args];
  return [
    ...located,
    plain,
    ...(git ? [[knownArg(name), ...git.subcommand.split(" ").map((word) => knownArg(word)), ...git.args]] : []),
  ];
}

/** `git push --force *` also means `git push origin --force`, and `rm -rf *` also means `rm -f -r x`. */
function matchesInAnyOrder(pattern: string, words: string[]): boolean {
  const wanted = /^([^*]+)[ :]\*$/.exec(pattern)?.[1]?.split(" ") ?? [];
  const isFlag = (word: string): boolean => /^-./.test(word);
  if (!wanted.some(isFlag)) return false;
  const flags = (list: string[]): string[] =>
    list
      .filter(isFlag)
      .flatMap((word) => (/^-[a-zA-Z]{2,4}$/.test(word) ? [...word.slice(1)].map((letter) => `-${letter}`) : word));
  const given = new Set(flags(words));
  const operands = words.filter((word) => !isFlag(word));
  return (
    flags(wanted).every((flag) => given.has(flag)) &&
    wanted.filter((word) => !isFlag(word)).every((word, i) => operands[i] === word)
  );
}
