import { closeSync, ftruncateSync, openSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf } from "@rein/core";
import { ensurePrivateDirectory } from "@rein/settings";

export interface OutputFileOptions {
  path: string;
  maxBytes: number;
  mask(text: string): string;
  /** Called once, if the file will not hold all of the output. */
  onIncomplete(problem: string): void;
}

/** Longer than any secret. */
export const SECRET_MARGIN = 16 * 1024;

/** Where `text` can be cut without parting a secret, which would then go unrecognised. */
function safeCut(text: string): number {
  const earliest = Math.max(0, text.length - SECRET_MARGIN);
  const keyStart = text.lastIndexOf("-----BEGIN ");
  const insideKey = keyStart >= earliest && !/-----END .*\n/.test(text.slice(keyStart));
  const lineStart = text.lastIndexOf("\n", insideKey ? keyStart : text.length) + 1;
  if (lineStart >= earliest) return lineStart;
  if (insideKey) return keyStart;
  const wordStart = earliest + text.slice(earliest).search(/[\s"',]/) + 1;
  return text.codePointAt(wordStart - 1) === text.charCodeAt(wordStart - 1) ? wordStart : wordStart + 1;
}

/** A command's output on disk: masked, capped, and readable while it grows. */
export class OutputFile {
  size = 0;
  problem?: string;
  private descriptor?: number;
  private readonly decoder = new TextDecoder();
  /** The end of the text, which is on disk but is masked and written again when more arrives. */
  private unsettled = "";
  private settledSize = 0;

  constructor(private readonly options: OutputFileOptions) {
    this.guard(() => {
      ensurePrivateDirectory(dirname(options.path));
      this.descriptor = openSync(options.path, "w", 0o600);
    });
  }

  write(bytes: Uint8Array): void {
    const { descriptor } = this;
    if (descriptor === undefined) return;
    const text = this.unsettled + this.decoder.decode(bytes, { stream: true });
    const cut = safeCut(text);
    this.unsettled = text.slice(cut);
    this.guard(() => {
      this.settledSize += this.put(descriptor, text.slice(0, cut));
      const size = this.settledSize + this.put(descriptor, this.unsettled);
      if (size < this.size) ftruncateSync(descriptor, size);
      this.size = size;
      if (size >= this.options.maxBytes) this.giveUp(`holds only the first ${size} bytes`);
    });
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
  }

  private put(descriptor: number, text: string): number {
    const bytes = Buffer.from(this.options.mask(text)).subarray(0, this.options.maxBytes - this.settledSize);
    return writeSync(descriptor, bytes, 0, bytes.length, this.settledSize);
  }

  private guard(step: () => void): void {
    try {
      step();
    } catch (error) {
      this.giveUp(`could not be written (${messageOf(error)})`);
    }
  }

  private giveUp(problem: string): void {
    this.close();
    this.problem = problem;
    this.options.onIncomplete(problem);
  }
}
