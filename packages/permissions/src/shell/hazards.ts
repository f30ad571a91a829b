// Places where the shell itself can turn data into commands, and variables that change what a command does.
import type { SyntaxNode } from "unbash";
import type { Arg } from "./words.ts";

const NUMBER = /^\s*(-?\d+|\$[?#$]|\$\{#\w+\}|[@*])?\s*$/;
const NAME = /^[A-Za-z_]\w*$/;

/** Variables that tune output and cannot make a program run another. */
const HARMLESS_IN_ENVIRONMENT =
  /^(NODE_ENV|CI|DEBUG|LANG|LANGUAGE|LC_[A-Z]+|TZ|TERM|COLORTERM|COLUMNS|LINES|NO_COLOR|FORCE_COLOR|CLICOLOR(_FORCE)?|RUST_(BACKTRACE|LOG)|PYTHON(UNBUFFERED|DONTWRITEBYTECODE)|GO(OS|ARCH)|CGO_ENABLED)$/;

/** Variables whose values are no secret. */
const PUBLIC = /^(HOME|PWD|OLDPWD|PATH|USER|LOGNAME|SHELL|HOSTNAME|TMPDIR|UID|RANDOM|SECONDS|PIPESTATUS|[\d?#$!@*-])$/;

/** A line that holds these may change what `~`, `cd` or a glob means. */
export const UNSETTLING = /\b((HOME|PWD|CDPATH|GLOBIGNORE)\+?=|(shopt|setopt)\b|IFS=\S|(pwd|cat|cd|git|mktemp) ?\(\))/;
export const UNSETTLING_VARIABLE = /^(HOME|PWD|CDPATH|GLOBIGNORE|IFS)$/;

export function isHarmlessInEnvironment(name: string): boolean {
  return HARMLESS_IN_ENVIRONMENT.test(name);
}

/** A lower-case name that is not exported means nothing to the shell or its children, but for zsh's `path` family. */
export function isScratchVariable(name: string, env: Record<string, string>): boolean {
  const scratch = /^[a-z_][a-z\d_]*$/.test(name) && !/^(f|cd|man|module_)?path$|proxy|^npm_|^__/.test(name);
  return isHarmlessInEnvironment(name) || (scratch && !Object.hasOwn(env, name));
}

export function isPublicVariable(name: string, env: Record<string, string>): boolean {
  return PUBLIC.test(name) || isScratchVariable(name, env);
}

/** Whether the shell evaluates text here as arithmetic or as a name, where `a[$(cmd)]` runs `cmd`. */
export function evaluatesData(node: SyntaxNode): boolean {
  const isData = (word: { value: string } | undefined): boolean => word !== undefined && !NUMBER.test(word.value);
  switch (node.type) {
    case "ArithmeticWord":
      return isData(node);
    case "ArithmeticCommandExpansion":
    case "Transform":
      return true;
    case "ParameterExpansion":
      return node.prefix === "!" || isData(node.index);
    case "Slice":
      return isData(node.offset) || isData(node.length);
    case "Assignment":
      return isData(node.index) || (node.value.type === "ArrayValue" && node.text.includes("["));
    case "TestUnary":
      return node.operator === "-v" || node.operator === "-R";
    case "TestBinary":
      return /^-(eq|ne|lt|le|gt|ge)$/.test(node.operator) && (isData(node.left) || isData(node.right));
    case "FileDescriptorVariable":
      return true;
    default:
      return false;
  }
}

/** The same for builtins that take a variable's name or an expression. */
export function builtinEvaluatesData(name: string, args: readonly Arg[]): boolean {
  const plain = ({ value }: Arg): boolean => value !== undefined && !value.includes("[");
  switch (name) {
    case "let":
      return true;
    case "declare":
    case "typeset":
    case "local":
    case "export":
    case "readonly":
      return args.some(({ text, value }) => !/^\w+(\+?=(?!["']?\()|$)/.test(text) && !/^-[rxgp]+$/.test(value ?? ""));
    case "read":
    case "unset":
    case "wait":
    case "getopts":
    case "mapfile":
    case "readarray":
      return !args.every(plain);
    case "printf":
      return args[0]?.value === undefined || /^-v|%[^a-zA-Z%]*[hjlLtz]*n/.test(args[0].value);
    case "test":
    case "[":
      // An unknown word may be `-v`.
      return args.some((arg, index) => {
        const next = args[index + 1];
        const mayBeV = arg.value === undefined || /^-[vR]$/.test(arg.value);
        return (arg.value === undefined && !arg.single) || (mayBeV && next !== undefined && !plain(next));
      });
    default:
      return false;
  }
}

/** The variables that a builtin sets. */
export function variablesSetBy(name: string, args: readonly Arg[]): string[] {
  if (!/^(declare|typeset|local|export|readonly|read|unset|getopts|mapfile|readarray|printf|wait)$/.test(name))
    return [];
  const words = name === "printf" ? args.slice(0, args[0]?.head.startsWith("-v") ? 2 : 0) : args;
  return words.map(({ head }) => head.replace(/^-v|[+=[].*/gs, "")).filter((word) => NAME.test(word));
}
