import { closeSync, writeSync } from "node:fs";
import { openPipe } from "./descriptors.ts";
import { MARKER_VARIABLE } from "./process-tree.ts";
import script from "./reaper.sh" with { type: "text" };

/** A small process that outlives rein just long enough to end what its commands left running, even after SIGKILL. */
export class Reaper {
  private readonly prefix = `${crypto.randomUUID()}-`;
  private readonly lifeline: number;
  private readonly process: Bun.Subprocess;
  private readonly placeholders = new Set<string>();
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
    this.tell(String(shellPid));
  }

  /** Starts a session leader that is watched only while it runs: what it leaves behind on purpose is spared. */
  guard<Child extends Bun.Subprocess>(start: (marking: Record<string, string>) => Child): Child {
    const child = start({ [MARKER_VARIABLE]: this.nextMarker() });
    this.watch(child.pid);
    void child.exited.then(() => this.tell(`-${child.pid}`));
    return child;
  }

  /** The sandbox removes these itself, unless rein is killed. */
  watchPlaceholders(paths: readonly string[]): void {
    for (const path of paths) {
      if (!this.placeholders.has(path) && !path.includes("\n")) this.tell(path);
      this.placeholders.add(path);
    }
  }

  async close(): Promise<void> {
    this.tell("closing");
    this.process.ref();
    closeSync(this.lifeline);
    await this.process.exited;
  }

  private tell(line: string): void {
    try {
      writeSync(this.lifeline, `${line}\n`);
    } catch {
      // A command killed the reaper. Timeouts and interrupts do not depend on it.
    }
  }
}
