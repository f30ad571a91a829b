import { shellQuote, UserError } from "@rein/core";

const WORD = /(?:"(?:[^"\\]|\\.)*"(?!\S)|'[^']*'(?!\S)|(?:[^\s\\=]|\\.?|=(?:"[^"]*"|'[^']*')?)+)/gs;
const PLAIN = /^[\p{L}\p{N}_@%+=:,./-]*$/u;
/** Where quoting follows other rules: a here-document, backticks, a comment, `${…}`, `$'…'`, arithmetic and `case`. */
const UNCLEAR = /^(<<|`|\s?#|\$\{|\$'|\$?\(\(|\$\[|\[\[|case)$/;
const SYNTAX = /\\[\s\S]?|\$\{\w+\}|<<<|<<|\$?\(\(|\$[({'[]|\[\[|(?:^|\s)#|\bcase\b|[`'"()\n]/g;

/** Words as a shell would split them, except that an apostrophe within a word is just an apostrophe. */
export function splitArguments(text: string): string[] {
  return (text.match(WORD) ?? []).map((word) => {
    if (/^'.*'$/s.test(word)) return word.slice(1, -1);
    if (/^".*"$/s.test(word)) return word.slice(1, -1).replace(/\\(["\\])/g, "$1");
    return word.replace(/=(["'])(.*?)\1|\\([\s"'\\])/gs, (_all, _quote, value, escaped) => escaped ?? `=${value}`);
  });
}

/**
 * Spells a value so that the shell takes it as text at the end of `before`. `words` is how it divides where no quotes
 * surround it. Throws UserError where that cannot be assured.
 */
export function quoteAfter(before: string, value: string, words: string[]): string {
  if (PLAIN.test(value)) return value;
  const context = contextAfter(before);
  if (context === "'") return value.replaceAll("'", "'\\''");
  if (context === '"') return value.replace(/["$`\\]/g, "\\$&");
  if (context === "bare") return words.map((word) => (word && PLAIN.test(word) ? word : shellQuote(word))).join(" ");
  if (PLAIN.test(value.replaceAll(" ", ""))) return value;
  throw new UserError(
    `${JSON.stringify(value)} cannot be put safely into this skill's shell command. Leave out its punctuation.`,
  );
}

function contextAfter(command: string): "'" | '"' | "bare" | "unclear" {
  const open: string[] = [];
  const syntax = new RegExp(SYNTAX);
  for (let match = syntax.exec(command); match; match = syntax.exec(command)) {
    const [token] = match;
    const quoted = open.at(-1) === '"';
    if (token === "\\") return "unclear";
    if (quoted && !/^(["`]|\$[({[].?)$/.test(token)) continue;
    if (token === "'" || token.endsWith("#")) {
      const end = command.indexOf(token === "'" ? "'" : "\n", syntax.lastIndex);
      if (end < 0) return token === "'" ? "'" : "unclear";
      syntax.lastIndex = token === "'" ? end + 1 : end;
    } else if (UNCLEAR.test(token)) return "unclear";
    else if (token === ")" || (token === '"' && quoted)) open.pop();
    else if (/^("|\$?\()$/.test(token)) open.push(token);
  }
  // A value must not complete a `$` into a substitution.
  if (command.endsWith("$")) return "unclear";
  return open.at(-1) === '"' ? '"' : "bare";
}
