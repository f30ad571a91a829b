import { writeSync } from "node:fs";
import { errorCode, messageOf, printable } from "@rein/core";

/** Blocks until all of it is written, so that exiting never cuts output short and a slow reader slows us down. */
function writeAll(descriptor: number, text: string): void {
  const bytes = Buffer.from(text);
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(descriptor, bytes, written);
    } catch (error) {
      if (errorCode(error) !== "EAGAIN") throw error;
      Bun.sleepSync(1);
    }
  }
}

/** Writes one line to standard output, as it is. */
export function writeLine(text: string): void {
  try {
    writeAll(1, `${text}\n`);
  } catch (error) {
    if (errorCode(error) === "EPIPE") process.exit(141);
    complain(`Cannot write the output: ${messageOf(error)}. Free some space, or send it elsewhere.`);
    process.exit(1);
  }
}

/** Writes one line for a person to standard error. */
export function complain(text: string): void {
  try {
    writeAll(2, `${printable(text)}\n`);
  } catch {
    // There is nowhere left to say so.
  }
}
