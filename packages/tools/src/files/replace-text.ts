import { sharedEnds, ToolError } from "@rein/core";

export interface Replacement {
  oldString: string;
  newString: string;
  replaceAll: boolean;
}

const LINES_NAMED = 10;

// Read hides carriage returns, and trailing blanks are as good as hidden.
const RETURNS = /\r(?=\n)/g;
const TRAILING_BLANKS = /(?<![ \t])[ \t]+\r?(?=\n)|\r(?=\n)/g;
const NOTHING = /(?!)/g;

/** Offsets are into `plain`, which is the text without what is `hidden`. */
function find(text: string, part: string): { plain: string; hidden: RegExp; offsets: number[] } {
  const hidden = part.includes("\r") ? NOTHING : RETURNS;
  const plain = text.replace(hidden, "");
  const exact = offsetsOf(plain, part);
  if (exact.length > 0) return { plain, hidden, offsets: exact };
  const trimmed = text.replace(TRAILING_BLANKS, "");
  return { plain: trimmed, hidden: TRAILING_BLANKS, offsets: offsetsOf(straightQuotes(trimmed), straightQuotes(part)) };
}

/** Replaces literally. Only the ends of lines and the style of quotes may differ, and nothing outside a match changes. */
export function replaceText(text: string, replacement: Replacement): { text: string; count: number } {
  const { oldString, newString, replaceAll } = replacement;
  const { plain, hidden, offsets } = find(text, oldString);
  if (offsets.length === 0) throw new ToolError(explainMiss(plain, oldString));
  const places = offsets.length > 1 ? offsets : withOverlap(plain, offsets[0] ?? 0, oldString.length);
  if (places.length > 1 && !replaceAll) {
    const lines = places.slice(0, LINES_NAMED).map((offset) => lineAt(plain, offset));
    throw new ToolError(
      `old_string occurs ${places.length} times (lines ${lines.join(", ")}). Add nearby text to single one out, or set replace_all.`,
    );
  }

  // What the two strings share stays as the file has it.
  const kept = sharedEnds(oldString, newString);
  const inserted = newString.slice(kept.start, newString.length - kept.end);
  const locate = offsetMapper(text, hidden);
  const adaptsEndings = hidden !== NOTHING && inserted.includes("\n") && text.includes("\r\n");
  let result = "";
  let done = 0;
  for (const offset of offsets) {
    const start = locate(offset + kept.start);
    const crlf = adaptsEndings && endsWithCrlf(text, start);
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

/** Two closing braces match twice in a run of three, and either place may be meant. */
function withOverlap(text: string, offset: number, length: number): number[] {
  const next = text.indexOf(text.slice(offset, offset + length), offset + 1);
  return next < 0 ? [offset] : [offset, next];
}

/** Turns rising offsets in the text without what is `hidden` into offsets in `text`. */
function offsetMapper(text: string, hidden: RegExp): (offset: number) => number {
  const runs = text.matchAll(hidden);
  let next = runs.next().value;
  let skipped = 0;
  return (offset) => {
    for (; next && next.index - skipped < offset; next = runs.next().value) skipped += next[0].length;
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
  if (text === "") return "The file is empty. Fill it with Write.";
  if (text.includes("\r") && !text.includes("\n")) {
    return "old_string was not found. This file's lines end in a bare carriage return, which old_string must spell out.";
  }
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
