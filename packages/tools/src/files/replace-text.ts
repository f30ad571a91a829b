import { ToolError } from "@rein/core";

export interface Replacement {
  oldString: string;
  newString: string;
  replaceAll: boolean;
}

const LINES_NAMED = 10;

/** Replaces literally. Only line endings and the style of quotes may differ, and nothing outside a match changes. */
export function replaceText(text: string, replacement: Replacement): { text: string; count: number } {
  const { oldString, newString, replaceAll } = replacement;
  // Read hides carriage returns, so they are hidden here too, unless the model spells them out.
  const literal = oldString.includes("\r") || !text.includes("\r\n");
  const plain = literal ? text : text.replaceAll("\r\n", "\n");
  const exact = offsetsOf(plain, oldString);
  const offsets = exact.length > 0 ? exact : offsetsOf(straightQuotes(plain), straightQuotes(oldString));
  if (offsets.length === 0) throw new ToolError(explainMiss(plain, oldString));
  if (offsets.length > 1 && !replaceAll) {
    const lines = offsets.slice(0, LINES_NAMED).map((offset) => lineAt(plain, offset));
    throw new ToolError(
      `old_string occurs ${offsets.length} times (lines ${lines.join(", ")}). Add nearby text to single one out, or set replace_all.`,
    );
  }

  // What the two strings share stays as the file has it.
  const kept = sharedEnds(oldString, newString);
  const inserted = newString.slice(kept.start, newString.length - kept.end);
  const locate = literal ? (offset: number): number => offset : offsetMapper(text);
  let result = "";
  let done = 0;
  for (const offset of offsets) {
    const start = locate(offset + kept.start);
    const crlf = !literal && inserted.includes("\n") && endsWithCrlf(text, start);
    result += text.slice(done, start) + (crlf ? inserted.replace(/\r?\n/g, "\r\n") : inserted);
    done = locate(offset + oldString.length - kept.end);
  }
  return { text: result + text.slice(done), count: offsets.length };
}

export function offsetsOf(text: string, part: string): number[] {
  const offsets: number[] = [];
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + part.length)) offsets.push(at);
  return offsets;
}

function sharedEnds(a: string, b: string): { start: number; end: number } {
  const most = Math.min(a.length, b.length);
  let start = 0;
  let end = 0;
  while (start < most && a[start] === b[start]) start++;
  while (start + end < most && a.at(-1 - end) === b.at(-1 - end)) end++;
  return { start, end };
}

/** Turns rising offsets in the text without carriage returns into offsets in `text`. */
function offsetMapper(text: string): (offset: number) => number {
  let skipped = 0;
  let next = text.indexOf("\r\n");
  return (offset) => {
    for (; next >= 0 && next - skipped < offset; skipped++) next = text.indexOf("\r\n", next + 2);
    return offset + skipped;
  };
}

/** The ending of the line at `offset`, or of the one before an unfinished last line. */
function endsWithCrlf(text: string, offset: number): boolean {
  const ahead = text.indexOf("\n", offset);
  return text[(ahead >= 0 ? ahead : text.lastIndexOf("\n")) - 1] === "\r";
}

function straightQuotes(text: string): string {
  return text.replace(/[‘’]/g, "'").replace(/[“”]/g, '"');
}

function lineAt(text: string, offset: number): number {
  return offsetsOf(text.slice(0, offset), "\n").length + 1;
}

function explainMiss(text: string, oldString: string): string {
  const squeeze = (spaced: string): string => spaced.replace(/[^\S\n]+/g, "");
  const squeezed = squeeze(text);
  const wanted = squeeze(oldString).trim();
  const near = wanted ? squeezed.indexOf(wanted) : -1;
  if (near >= 0) {
    const line = lineAt(squeezed, near);
    const tabs = text
      .split("\n", line + offsetsOf(wanted, "\n").length)
      .slice(line - 1)
      .some((one) => one.includes("\t"));
    return `old_string differs from the text at line ${line} only in whitespace${tabs ? ": the file has tabs there" : ""}. Copy it exactly.`;
  }
  if (/^\d+\t/.test(oldString)) return "old_string was not found. Leave out the line numbers that Read adds.";
  return "old_string was not found. Read that part of the file again, and copy it exactly.";
}
