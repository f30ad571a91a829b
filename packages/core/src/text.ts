/** The start of such a tag, also when invisible characters or look-alike signs disguise it. */
const OWN_TAG =
  /[<＜](?=[\s/\u00ad\u200b-\u200f\u2060-\u2064]*(?:system[-_\u00ad\u200b-\u2015\u2060-\u2064]+reminder|total_tokens|earlier_steps)\b)/gi;

/** Stops text from outside rein from opening or closing one of the tags that rein speaks through. */
export function defuseTags(text: string): string {
  return text.replace(OWN_TAG, "&lt;");
}

/** At most `length` characters, never half of a surrogate pair. */
export function truncate(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

export function oneLine(text: string, length: number): string {
  return truncate(
    text
      .slice(0, length * 4)
      .replace(/\s+/g, " ")
      .trim(),
    length,
  );
}

/** Removes escape sequences and control characters, so that the text cannot drive a terminal. */
export function printable(text: string): string {
  return Bun.stripANSI(text).replace(/[^\P{Cc}\n\t]/gu, "");
}

/** Fills the `{{name}}` holes of a prompt. Values are inserted as they are, and not scanned again. */
export function fillTemplate(template: string, values: Record<string, string | number>): string {
  return template.trim().replace(/\{\{(\w+)\}\}/g, (hole, name: string) => String(values[name] ?? hole));
}

/** One word for a POSIX shell. */
export function shellQuote(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}

/** A whole number with its thousands apart: 12,345. */
export function formatCount(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Splits a list of tool names or rules at commas and spaces, except inside parentheses: `Read Bash(make *)`. */
export function splitRules(list: string): string[] {
  const rules: string[] = [];
  let depth = 0;
  let rule = "";
  for (const character of list) {
    if (character === "(") depth++;
    if (character === ")") depth = Math.max(0, depth - 1);
    if (depth > 0 || !/[\s,]/.test(character)) rule += character;
    else if (rule) {
      rules.push(rule);
      rule = "";
    }
  }
  return rule ? [...rules, rule] : rules;
}

/** `*` stands for any text. No backtracking, so no pattern can make it slow. */
export function matchesWildcards(pattern: string, text: string): boolean {
  const [head = "", ...pieces] = pattern.split("*");
  const tail = pieces.pop();
  if (tail === undefined) return pattern === text;
  if (!text.startsWith(head)) return false;
  let position = head.length;
  for (const piece of pieces) {
    const found = text.indexOf(piece, position);
    if (found < 0) return false;
    position = found + piece.length;
  }
  return text.length - position >= tail.length && text.endsWith(tail);
}

/** How many characters the two share at their start, and how many more at their end. */
export function sharedEnds(a: string, b: string): { start: number; end: number } {
  const most = Math.min(a.length, b.length);
  let start = 0;
  let end = 0;
  while (start < most && a.charCodeAt(start) === b.charCodeAt(start)) start++;
  while (start + end < most && a.charCodeAt(a.length - 1 - end) === b.charCodeAt(b.length - 1 - end)) end++;
  return { start, end };
}
