import { closeSync } from "node:fs";
import { readAvailable, stopBlocking } from "./descriptors.ts";

/** The bytes are valid only during the call. */
export type Sink = (bytes: Buffer) => void;

const FIRST_POLL_MS = 4;
const SLOWEST_POLL_MS = 100;
/** Enough to empty the largest pipe, and few enough that a flood cannot starve the event loop. */
const READS_PER_POLL = 16;

const chunk = Buffer.allocUnsafe(64 * 1024);

/** Polls a pipe into one shared buffer, so memory stays flat and a quick command costs two reads. */
export class PipeReader {
  private open = true;
  private timer: Timer;

  constructor(
    private readonly descriptor: number,
    private sink: Sink | undefined,
  ) {
    stopBlocking(descriptor);
    this.timer = this.pollAfter(FIRST_POLL_MS);
  }

  /** Delivers what has been written so far. Later output is read and dropped, so that a child left running lives on. */
  finish(): void {
    this.drain();
    this.sink = undefined;
  }

  private pollAfter(delayMs: number): Timer {
    return setTimeout(() => this.poll(delayMs), delayMs).unref();
  }

  private poll(lastDelayMs: number): void {
    const busy = this.drain();
    if (!this.open) return;
    if (busy && this.sink) setImmediate(() => this.poll(0));
    else this.timer = this.pollAfter(busy ? 1 : Math.min(lastDelayMs * 2 + 1, SLOWEST_POLL_MS));
  }

  private drain(): boolean {
    let reads = 0;
    for (; this.open && reads < READS_PER_POLL; reads++) {
      const count = readAvailable(this.descriptor, chunk);
      if (count < 0) break;
      if (count > 0) this.sink?.(chunk.subarray(0, count));
      else this.close();
    }
    return reads > 0;
  }

  private close(): void {
    this.open = false;
    clearTimeout(this.timer);
    closeSync(this.descriptor);
  }
}
