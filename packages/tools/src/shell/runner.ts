import { abortable, type ToolContext } from "@rein/core";
import type { BashInput, BashOutput } from "./bash.ts";
import type { ShellHost } from "./host.ts";
import type { ShellPool } from "./shell-pool.ts";

type Loaded = typeof import("./run-bash.ts") & { pool: ShellPool };

/** Runs commands. Nothing is loaded or started until one is expected. */
export class ShellRunner {
  private loading?: Promise<Loaded>;
  private loaded?: Loaded;

  constructor(private readonly host: ShellHost) {}

  /** Takes the snapshot and starts a shell ahead of need. A failure is left for the first command to report. */
  warm(): void {
    this.load().then(
      ({ pool }) => pool.refill(),
      () => {},
    );
  }

  async run(input: BashInput, context: ToolContext): Promise<BashOutput> {
    const { pool, runBash } = this.loaded ?? (await abortable(this.load(), context.signal));
    const { warning } = pool.snapshot;
    if (warning) context.session.emit({ type: "notice", level: "warning", text: warning });
    pool.snapshot.warning = undefined;
    return runBash({ ...context, host: this.host, pool, input });
  }

  /** A snapshot that is still being taken is not waited for: the reaper ends it when rein exits. */
  async close(): Promise<void> {
    await this.loaded?.pool.close();
  }

  private load(): Promise<Loaded> {
    this.loading ??= (async () => {
      const [{ ShellPool }, { runBash }] = await Promise.all([import("./shell-pool.ts"), import("./run-bash.ts")]);
      this.loaded = { pool: await ShellPool.open(this.host), runBash };
      return this.loaded;
    })();
    return this.loading;
  }
}
