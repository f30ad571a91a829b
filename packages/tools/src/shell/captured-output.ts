import { OutputFile, type OutputFileOptions, SECRET_MARGIN } from "./output-file.ts";

const MAX_BYTES_PER_CHARACTER = 3;

/** A command's output: whole while it is short, then its two ends in memory and the rest in a file. */
export class CapturedOutput {
  bytes = 0;
  file?: OutputFile;
  private readonly head: Buffer[] = [];
  /** The latest bytes, once the head is full. */
  private tail?: Buffer;
  private readonly capacity: number;

  constructor(
    maxChars: number,
    private readonly options: OutputFileOptions,
  ) {
    this.capacity = maxChars * MAX_BYTES_PER_CHARACTER + SECRET_MARGIN;
  }

  add(bytes: Buffer): void {
    this.bytes += bytes.length;
    this.file?.write(bytes);
    if (this.tail) {
      const fresh = bytes.subarray(-this.capacity);
      this.tail.copyWithin(0, fresh.length);
      fresh.copy(this.tail, this.capacity - fresh.length);
      return;
    }
    this.head.push(Buffer.from(bytes));
    if (this.bytes <= this.capacity) return;
    this.tail = Buffer.concat(this.head).subarray(-this.capacity);
    this.save();
  }

  /** From here on the output also goes to the file. */
  save(): OutputFile {
    if (!this.file) {
      this.file = new OutputFile(this.options);
      this.file.write(Buffer.concat(this.head));
    }
    return this.file;
  }

  /** Undefined if it is longer than `maxChars`. Not masked. */
  whole(maxChars: number): string | undefined {
    const text = this.tail ? undefined : Buffer.concat(this.head).toString();
    return text !== undefined && text.length <= maxChars ? text : undefined;
  }

  /** Up to `maxChars` of what came after byte `start`. Masking comes before cutting, here and below. */
  latest(maxChars: number, start = 0): string {
    const kept = this.tail ?? Buffer.concat(this.head);
    const text = kept.toString("utf8", Math.max(0, kept.length - (this.bytes - start)));
    return this.options.mask(text).slice(-maxChars).toWellFormed();
  }

  /** The two ends, around a note that says where the rest is. */
  preview(maxChars: number): string {
    const { problem } = this.save();
    const { path, mask } = this.options;
    const half = Math.ceil(maxChars / 2);
    const start = mask(Buffer.concat(this.head).toString()).slice(0, half).toWellFormed();
    const rest = problem ? `${path} ${problem}` : `Read or search ${path} for the rest`;
    return `${start}\n\n[Output truncated: it was ${this.bytes} bytes. ${rest}.]\n\n${this.latest(half)}`;
  }
}
