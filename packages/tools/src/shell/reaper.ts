import { closeSync, writeSync } from "node:fs";
import { openPipe } from "./descriptors.ts";
import { MARKER_VARIABLE } from "./process-tree.ts";
import script from "./reaper.sh" with { type: "text" };

/** A small process that outlives rein just long enough to end what its commands left running, even after SIGKILL. */
export class Reaper {
  private readonly prefix = `${crypto.randomUUID()}-`;
  private readonly lifeline: number;
  private readonly process: Bun.Subprocess;
  private count = 0;

  constructor(path: string | undefined) {
    const { reader, writer } = openPipe();
    this.lifeline = writer;
    this.process = Bun.spawn(["/bin/sh", "-c", script, "rein-reaper", `${MARKER_VARIABLE}=${this.prefix}`], {
      stdio: [reader, "ignore", "ignore"],
      env: { PATH: `/usr/bin:/bin:${path}` },
      cwd: "/",
      detached: true,
    });
    this.process.unref();
    closeSync(reader);
  }

  nextMarker(): string {
    return `${this.prefix}${++this.count}`;
  }

  watch(shellPid: number): void {
    try {
      writeSync(this.lifeline, `${shellPid}\n`);
    } catch {
      // A command killed the reaper. Timeouts and interrupts do not depend on it.
    }
  }

  async close(): Promise<void> {
    this.process.ref();
    closeSync(this.lifeline);
    await this.process.exited;
  }
}
