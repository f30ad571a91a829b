import { realPath } from "@rein/settings";
import { findProject } from "@rein/settings/project";
import type { Assignment, ParsedScript, Word, WordPart } from "unbash";
import { isDirectory } from "../locate.ts";
import { escapeGlob } from "../path-pattern.ts";
import { expandGlob } from "./glob.ts";
import type { Command } from "./script.ts";

/** One argument, as the program will get it. */
export interface Arg {
  /** The word as it was written. Empty for the second and later arguments that one word expands to. */
  text: string;
  /** Undefined when only running the line would tell. It may then be any number of arguments, unless `single`. */
  value?: string;
  /** The start of the value that is certain. */
  head: string;
  /** The value with what is unknown left as written. */
  sketch: string;
  single?: boolean;
  /** The glob that produced it. */
  glob?: string;
  /** The pipe of a `<(...)`. */
  stream?: boolean;
  /** It stands for the names that `xargs` or `find` fills in. */
  hole?: boolean;
  /** The command that gives those names. */
  listedBy?: Command;
}

export interface WordScope {
  directory: string | undefined;
  /** Values that are certain, such as `HOME` and a loop's variable. */
  variables: ReadonlyMap<string, string>;
  /** 0 when the line may change how globs expand. */
  maxGlobEntries: number;
  temporaryDirectory: string;
}

type Piece = { literal: string } | { wildcard: string; text: string } | { choices: string[] } | Unknown;
type Unknown = { unknown: string; quoted: boolean };

const MAX_ALTERNATIVES = 256;
/** Stands for the new name that `mktemp` picks. */
const FRESH_NAME = "/tmp.XXXXXXXXXX";

export function knownArg(value: string, text: string = value): Arg {
  return { text, value, head: value, sketch: value };
}

export function unknownArg(text: string, head = ""): Arg {
  return { text, head, sketch: text };
}

export function writtenText(args: readonly Arg[]): string {
  return args.flatMap(({ text }) => text || []).join(" ");
}

/** What `NAME=word` sets, if that is certain. Such a word is neither split nor matched against files. */
export function assignedValue(assignment: Assignment, scope: WordScope): string | undefined {
  const { name, text, value } = assignment;
  if (value.type !== "Word" || !text.startsWith(`${name}=`) || /(?<!\$)\{|[:=].*[:=]~/.test(text)) return undefined;
  return expandWord(value, { ...scope, maxGlobEntries: 0 })[0]?.value;
}

/** Does what the shell does to a word, as far as that is possible without running anything. */
export function expandWord(word: Word | Assignment, scope: WordScope): Arg[] {
  const { text } = word;
  if (word.type === "Assignment") {
    const [value, ...more] = word.value.type === "Word" && !word.index ? expandWord(word.value, scope) : [];
    const known = value?.value !== undefined && more.length === 0;
    return [known ? knownArg(`${word.name}=${value.value}`, text) : { ...unknownArg(text, word.name), single: true }];
  }
  const { parts } = word;
  if (parts?.length === 1 && parts[0]?.type === "ProcessSubstitution") return [{ ...knownArg(text), stream: true }];

  const pieces = parts?.flatMap((part) => toPieces(part, scope, false)) ?? [{ literal: word.value }];
  // If mktemp fails, `"$DIR"/*` is `/*`.
  const fresh = pieces.some((piece) => "literal" in piece && piece.literal.includes(FRESH_NAME));
  if (fresh && /[*?[]|\/["']?$|\.\./.test(text)) return [{ ...unknownArg(text), sketch: text.replaceAll('"', "") }];
  const tilde = /^(\w+=)?~([^/]*)/.exec(text);
  if (tilde) {
    const home = tilde[2] === "" ? scope.variables.get("HOME") : undefined;
    const [first] = pieces;
    if (home === undefined || !first || !("literal" in first)) return [{ ...unknownArg(text), single: true }];
    pieces[0] = { literal: first.literal.replace("~", () => home) };
  }

  let alternatives: Piece[][] = [[]];
  for (const piece of pieces) {
    if ("choices" in piece) {
      if (alternatives.length * piece.choices.length > MAX_ALTERNATIVES) return [unknownArg(text)];
      alternatives = alternatives.flatMap((start) => piece.choices.map((literal) => [...start, { literal }]));
    } else for (const alternative of alternatives) alternative.push(piece);
  }
  const args = alternatives.flatMap((alternative) => join(alternative, scope));
  // `{a,}` drops its empty alternative, and `{~,b}` is expanded again.
  const kept = alternatives.length > 1 && !/['"]/.test(text) ? args.filter(({ value }) => value !== "") : args;
  if (alternatives.length > 1 && !tilde && args.some(({ head }) => head.startsWith("~"))) return [unknownArg(text)];
  return kept.map((arg, index) => ({ ...arg, text: index === 0 ? text : "" }));
}

function join(pieces: Piece[], { directory, maxGlobEntries }: WordScope): Arg[] {
  const show = (piece: Piece): string =>
    "literal" in piece ? piece.literal : "unknown" in piece ? piece.unknown : "text" in piece ? piece.text : "";
  const sketch = pieces.map(show).join("");
  const end = pieces.findIndex((piece) => !("literal" in piece));
  if (end < 0) return [knownArg(sketch)];

  const head = pieces.slice(0, end).map(show).join("");
  const single = pieces.every((piece) => "literal" in piece || ("unknown" in piece && piece.quoted));
  const unknown = [{ text: sketch, head, sketch, single }];
  if (pieces.some((piece) => "unknown" in piece) || maxGlobEntries === 0) return unknown;
  if (directory === undefined && !head.startsWith("/")) return unknown;
  const glob = pieces.map((piece) => ("wildcard" in piece ? piece.wildcard : escapeGlob(show(piece)))).join("");
  const paths = expandGlob(glob, directory ?? "/", maxGlobEntries);
  if (!paths) return unknown;
  return (paths.length > 0 ? paths : [sketch]).map((path) => ({ ...knownArg(path), glob: sketch }));
}

function toPieces(part: WordPart, scope: WordScope, quoted: boolean): Piece[] {
  const unknown: Piece[] = [{ unknown: part.text, quoted: quoted && !part.text.includes("@") }];
  const substituted = (value: string | undefined): Piece[] =>
    value !== undefined && (quoted || /^[^\s*?[\\(]+$/.test(value)) ? [{ literal: value }] : unknown;
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
      return [{ literal: part.value }];
    case "AnsiCQuoted":
      // Escapes above ASCII are bytes, which a string cannot stand for.
      return /\\[xuU0-7c]/.test(part.text) && /[^\0-\x7f]/.test(part.value) ? unknown : [{ literal: part.value }];
    case "DoubleQuoted":
    case "LocaleString":
      return part.parts.flatMap((child) => toPieces(child, scope, true));
    case "Glob": {
      if (part.kind !== "bracket" || /^\[[!^]?[\w.-]+\]$/.test(part.text))
        return [{ wildcard: part.text, text: part.text }];
      return unknown;
    }
    case "BraceExpansion": {
      const choices = braceChoices(part.text);
      return choices ? [{ choices }] : unknown;
    }
    case "SimpleExpansion":
    case "ParameterExpansion": {
      const name = /^\$\{?(\w+)\}?$/.exec(part.text)?.[1] ?? "";
      return substituted(name === "PWD" && scope.variables.has("HOME") ? scope.directory : scope.variables.get(name));
    }
    case "CommandExpansion":
      return substituted(knownOutput(part.text, scope) ?? constantOutput(part.script));
    default:
      return unknown;
  }
}

function braceChoices(text: string): string[] | undefined {
  const [, from, to] = /^\{([1-9]\d{0,5}|0)\.\.([1-9]\d{0,5})\}$/.exec(text)?.map(Number) ?? [];
  if (from !== undefined && to !== undefined && from <= to && to - from < MAX_ALTERNATIVES) {
    return Array.from({ length: to - from + 1 }, (_, index) => String(from + index));
  }
  return /^\{[\p{L}\p{N}_./@:+=-]*(,[\p{L}\p{N}_./@:+=-]*)+\}$/u.test(text) ? text.slice(1, -1).split(",") : undefined;
}

function knownOutput(text: string, { directory, temporaryDirectory }: WordScope): string | undefined {
  if (text === "$(pwd)") return directory;
  if (/^\$\(mktemp( -d)?\)$/.test(text)) return temporaryDirectory + FRESH_NAME;
  if (text !== "$(git rev-parse --show-toplevel)" || directory === undefined || !isDirectory(directory))
    return undefined;
  const { isGitRepository, projectRoot } = findProject(realPath(directory));
  return isGitRepository ? projectRoot : undefined;
}

/** The text of `$(cat <<'EOF' ... EOF)`, the usual way to write a commit message. */
function constantOutput(script: ParsedScript | undefined): string | undefined {
  const [statement, ...others] = script?.commands ?? [];
  const command = statement?.command;
  if (others.length > 0 || command?.type !== "Command" || command.name?.text !== "cat") return undefined;
  const [input, ...rest] = [...command.prefix, ...command.suffix];
  if (rest.length > 0 || input?.type !== "HereDoc" || input.operator !== "<<" || input.descriptor) return undefined;
  return input.delimiter?.quoted || !/[$`\\]/.test(input.body.text) ? input.body.text.replace(/\n+$/, "") : undefined;
}
