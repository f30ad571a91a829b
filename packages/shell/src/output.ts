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

let lost = false;
let leave = (status: number): void => process.exit(status);

/** Replaces the immediate exit that follows a failed write. `handler` runs once, and later output is dropped. */
export function onLostOutput(handler: (status: number) => void): void {
  leave = handler;
}

/** Writes one line to standard output, as it is. */
export function writeLine(text: string): void {
  if (lost) return;
  try {
    writeAll(1, `${text}\n`);
  } catch (error) {
    lost = true;
    const readerLeft = errorCode(error) === "EPIPE";
    if (!readerLeft) complain(`Cannot write the output: ${messageOf(error)}. Free some space, or send it elsewhere.`);
    leave(readerLeft ? 141 : 1);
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
