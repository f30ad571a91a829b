import { readSync } from "node:fs";

const CHUNK_BYTES = 1024 * 1024;
const NEWLINE = 0x0a;

export interface ScanOptions {
  size: number;
  /** Counted from 1, both included. */
  from: number;
  to: number;
  maxLineBytes: number;
  /** Told of each line in the range, cut to `maxLineBytes`. Returning false ends the range. */
  take(line: string, number: number): boolean;
  /** Go on after the range, to count and sum the whole file. */
  toEnd: boolean;
  signal: AbortSignal;
}

export interface Scan {
  /** The lines passed, which is all of them if `whole` is set. */
  lines: number;
  whole?: { size: number; checksum: number };
}

/** Finds a range of lines in fixed memory, however large the file or its lines. */
export async function scanLines(descriptor: number, options: ScanOptions): Promise<Scan> {
  const { from, maxLineBytes, take, toEnd, signal } = options;
  // Files under /proc claim to be empty.
  const buffer = Buffer.allocUnsafe(Math.min(options.size || CHUNK_BYTES, CHUNK_BYTES));
  let { to } = options;
  let number = 1;
  let size = 0;
  let checksum = 0;
  let unfinished = false;
  let carried: Buffer | undefined;

  for (let chunks = 1; toEnd || number <= to; chunks++) {
    const chunk = buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, size));
    if (chunk.length === 0) {
      if (carried) take(carried.toString(), number);
      return { lines: unfinished ? number : number - 1, whole: toEnd ? { size, checksum } : undefined };
    }
    size += chunk.length;
    if (toEnd) checksum = Bun.hash.crc32(chunk, checksum);

    const extend = (start: number, end: number): Buffer => {
      const piece = chunk.subarray(start, Math.min(end, start + maxLineBytes - (carried?.length ?? 0)));
      return Buffer.concat(carried ? [carried, piece] : [piece]);
    };
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      if (number >= from && number <= to) {
        const line = carried
          ? extend(start, end).toString()
          : chunk.toString("utf8", start, Math.min(end, start + maxLineBytes));
        carried = undefined;
        if (!take(line, number)) to = number;
      }
      number++;
      start = end + 1;
    }
    unfinished = start < chunk.length;
    if (unfinished && number >= from && number <= to) carried = extend(start, chunk.length);

    if (chunks % 16 === 0) {
      await new Promise(setImmediate);
      signal.throwIfAborted();
    }
  }
  return { lines: unfinished ? number : number - 1 };
}
