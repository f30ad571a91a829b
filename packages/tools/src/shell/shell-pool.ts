import type { Confinement, ShellHost } from "./host.ts";
import { Reaper } from "./reaper.ts";
import { ShellProcess, shellArguments } from "./shell-process.ts";
import { mergePaths, type Snapshot, takeSnapshot } from "./snapshot.ts";
import { findUserShell, UNATTENDED, type UserShell } from "./user-shell.ts";

const DEFAULT_PATH = "/usr/local/bin:/usr/bin:/bin";

/** Starts shells, and keeps one ready so that a command waits neither for the process nor for the snapshot. */
export class ShellPool {
  private spare?: { process: ShellProcess; env: object };
  private closed = false;

  private constructor(
    private readonly host: ShellHost,
    private readonly shell: UserShell,
    private readonly reaper: Reaper,
    private readonly searchDirectory: string,
    readonly snapshot: Snapshot,
  ) {}

  static async open(host: ShellHost): Promise<ShellPool> {
    const { config } = host;
    const shell = findUserShell(config.env);
    const reaper = new Reaper(config.env.PATH);
    const searchDirectory = await host.searchDirectory();
    const snapshot = await takeSnapshot({ shell, config, searchDirectory, reaper });
    return new ShellPool(host, shell, reaper, searchDirectory, snapshot);
  }

  get argv(): string[] {
    return shellArguments(this.shell);
  }

  /** Plugins come last, so that they cannot stand in for the system's programs. */
  get path(): string {
    const own = mergePaths(this.host.config.env.PATH ?? DEFAULT_PATH, this.snapshot.path);
    return [own, this.searchDirectory, ...this.host.pluginDirectories()].join(":");
  }

  take(confinement?: Confinement): ShellProcess {
    if (confinement) return this.start(confinement);
    const { spare } = this;
    this.spare = undefined;
    if (spare?.env === this.host.config.env && spare.process.alive) return spare.process;
    spare?.process.discard();
    return this.start();
  }

  refill(): void {
    if (this.closed || this.spare) return;
    try {
      this.spare = { process: this.start(), env: this.host.config.env };
    } catch {
      // The next command meets the same failure, and reports it.
    }
  }

  async close(): Promise<void> {
    this.closed = true;
    this.spare?.process.discard();
    this.spare = undefined;
    await this.reaper.close();
  }

  private start(confinement?: Confinement): ShellProcess {
    const { shell, reaper, snapshot, host } = this;
    if (confinement) reaper.watchPlaceholders(confinement.placeholders);
    const env = { ...(confinement?.env ?? host.config.env), ...UNATTENDED };
    return new ShellProcess({
      shell,
      reaper,
      env,
      argv: confinement?.argv ?? this.argv,
      snapshot,
    });
  }
}
