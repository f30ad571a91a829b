import { sharedEnds } from "@rein/core";

/** The stretch of a text that a change touched, with a few lines on each side to find it by. */
export interface Splice {
  offset: number;
  before: string;
  after: string;
}

const CONTEXT_LINES = 2;
/** Keeps a splice small in a file of very long lines. */
const MAX_CONTEXT_CHARS = 1000;

export function spliceBetween(before: string, after: string): Splice {
  const { start: head, end: tail } = sharedEnds(before, after);

  const leading = before
    .slice(Math.max(0, head - MAX_CONTEXT_CHARS), head)
    .split(/(?<=\n)/)
    .slice(-CONTEXT_LINES)
    .join("");
  const end = before.length - tail;
  const trailing = before
    .slice(end, end + MAX_CONTEXT_CHARS)
    .split(/(?<=\n)/)
    .slice(0, CONTEXT_LINES)
    .join("");
  const offset = head - leading.length;
  return {
    offset,
    before: before.slice(offset, end) + trailing,
    after: after.slice(offset, after.length - tail) + trailing,
  };
}

/**
 * Takes a change back. In a text that others have changed since, the stretch must be found once and intact: otherwise
 * this gives undefined.
 */
export function undoSplice(text: string, { offset, before, after }: Splice, untouched: boolean): string | undefined {
  const at = untouched ? offset : text.indexOf(after);
  if (!untouched) {
    if (at < 0 || !after || text.includes(after, at + 1)) return undefined;
    // Lines cut from a file's edge are back already, and would be doubled.
    if (before.includes(after) && text.includes(before)) return text;
  }
  return text.slice(0, at) + before + text.slice(at + after.length);
}
