import { closeSync, fstatSync, openSync, readSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf, UserError } from "@rein/core";
import { ensurePrivateDirectory, tryLock } from "@rein/settings";

const NEWLINE = 10;
const CHUNK_BYTES = 256 * 1024;
/** Twice the largest message that a client may send. A longer line is damage, and only its start is read. */
const MAX_LINE_BYTES = 128 * 1024 * 1024;

/** A file of lines that only grows, and is read from its end. */
export class LogFile {
  private endsMidLine: boolean;

  private constructor(
    readonly path: string,
    private readonly descriptor: number,
  ) {
    const { size } = fstatSync(descriptor);
    this.endsMidLine = size > 0 && this.bytes(size - 1, size)[0] !== NEWLINE;
  }

  static forReading(path: string): LogFile {
    return attempt("read", path, () => new LogFile(path, openSync(path, "r")));
  }

  /** Keeps other writers out until it is closed. The kernel frees the lock of a killed process. */
  static forAppending(path: string): LogFile {
    const descriptor = attempt("write", path, () => {
      ensurePrivateDirectory(dirname(path));
      return openSync(path, "a+", 0o600);
    });
    if (tryLock(descriptor)) return new LogFile(path, descriptor);
    closeSync(descriptor);
    throw new UserError(`Another process has ${path} open. Close it there, or add --fork-session to work on a copy.`);
  }

  /** Has no name once it is open, so nothing of it outlasts the process. */
  static anonymous(path: string): LogFile {
    return attempt("write", path, () => {
      const descriptor = openSync(path, "ax+", 0o600);
      rmSync(path);
      return new LogFile(path, descriptor);
    });
  }

  get isEmpty(): boolean {
    return fstatSync(this.descriptor).size === 0;
  }

  append(lines: string): void {
    const text = this.endsMidLine ? `\n${lines}` : lines;
    // Stays set if the disk fills halfway through.
    this.endsMidLine = true;
    attempt("write", this.path, () => writeFileSync(this.descriptor, text));
    this.endsMidLine = false;
  }

  *linesBackwards(): Generator<string> {
    const decoder = new TextDecoder();
    const readLine = (start: number, end: number): string =>
      decoder.decode(this.bytes(start, end - start > MAX_LINE_BYTES ? start + 1 : end));
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    let lineEnd = fstatSync(this.descriptor).size;
    for (let end = lineEnd; end > 0; end -= CHUNK_BYTES) {
      const start = Math.max(0, end - CHUNK_BYTES);
      let chunk = this.bytes(start, end, buffer);
      for (let cut = chunk.lastIndexOf(NEWLINE); cut !== -1; cut = chunk.lastIndexOf(NEWLINE)) {
        yield lineEnd > end ? readLine(start + cut + 1, lineEnd) : decoder.decode(chunk.subarray(cut + 1));
        lineEnd = start + cut;
        chunk = chunk.subarray(0, cut);
      }
    }
    yield readLine(0, lineEnd);
  }

  close(): void {
    closeSync(this.descriptor);
  }

  private bytes(start: number, end: number, buffer = Buffer.allocUnsafe(end - start)): Buffer {
    return buffer.subarray(0, readSync(this.descriptor, buffer, 0, end - start, start));
  }
}

/** Lends `path` to `read` without locking it. */
export function withLog<T>(path: string, read: (log: LogFile) => T): T {
  const log = LogFile.forReading(path);
  try {
    return read(log);
  } finally {
    log.close();
  }
}

function attempt<T>(verb: "read" | "write", path: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    const advice =
      verb === "write"
        ? "Check its permissions and the free disk space, or set REIN_HOME to another folder, or use --no-session-persistence."
        : "Check its permissions.";
    throw new UserError(`Cannot ${verb} the transcript ${path}: ${messageOf(error)}. ${advice}`);
  }
}
