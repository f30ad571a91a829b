import { statfsSync } from "node:fs";

const SIZE = "256m";

/** A real file system that can run out of space. It needs a mount namespace of its own. */
export class SmallDisk {
  isFull = false;

  constructor(private readonly path: string) {
    this.mount("-t", "tmpfs", "-o", `size=${SIZE}`, "none");
  }

  /** Shrinks it to what is in use, plus a few blocks. */
  fill(spareBlocks: number): void {
    this.isFull = true;
    // The kernel refuses a size below what is in use, which may have grown since it was read.
    for (let spare = spareBlocks; ; spare++) {
      const { blocks, bfree, bsize } = statfsSync(this.path);
      try {
        this.mount("-o", `remount,size=${(blocks - bfree + spare) * bsize}`);
        return;
      } catch (error) {
        if (spare > spareBlocks + 20) throw error;
      }
    }
  }

  free(): void {
    this.mount("-o", `remount,size=${SIZE}`);
    this.isFull = false;
  }

  private mount(...args: string[]): void {
    const { success, stderr } = Bun.spawnSync(["mount", "--options-mode=ignore", ...args, this.path]);
    if (!success) throw new Error(`mount: ${stderr}`);
  }
}
