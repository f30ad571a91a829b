import { join } from "node:path";
import type { Session } from "@rein/core";
import { CapturedOutput } from "./captured-output.ts";
import type { Confinement, ShellHost } from "./host.ts";
import type { ShellPool } from "./shell-pool.ts";
import type { ShellExit, ShellProcess } from "./shell-process.ts";

export interface ExecutionOptions {
  host: ShellHost;
  pool: ShellPool;
  session: Session;
  command: string;
  timeoutMs: number;
  confinement?: Confinement;
}

export interface Ending extends ShellExit {
  /** Why rein killed the command, if it did. */
  killed?: string;
  /** What the sandbox refused. */
  refusals: string[];
}

/** One command, from its start until its shell has ended. */
export class Execution {
  readonly id = `b${Math.random().toString(36).slice(2, 10)}`;
  readonly outputPath: string;
  readonly output: CapturedOutput;
  readonly ended: Promise<Ending>;
  private readonly process: ShellProcess;
  private deadline?: Timer;
  private killing?: { reason: string; done: Promise<void> };

  constructor(private readonly options: ExecutionOptions) {
    const { host, pool, session, confinement } = options;
    const { limits } = host.config;
    const path = join(session.transcript.directory, "shell", `${this.id}.txt`);
    this.outputPath = path;
    this.output = new CapturedOutput(limits.bashOutputMaxChars, {
      path,
      maxBytes: limits.bashSavedOutputMaxBytes,
      mask: (text) => host.secrets.mask(text),
      onIncomplete: (problem) =>
        session.emit({ type: "notice", level: "warning", text: `A command's output file, ${path}, ${problem}.` }),
    });
    try {
      this.process = pool.take(confinement);
    } catch (error) {
      confinement?.release();
      throw error;
    }
    this.ended = this.run();
  }

  kill(reason: string): void {
    this.killing ??= { reason, done: this.process.kill(this.options.host.config.limits.bashKillGraceMs) };
  }

  /** Counts from now, in place of any earlier limit. */
  limitTime(timeoutMs: number): void {
    clearTimeout(this.deadline);
    const timeOut = (): void => this.kill(`Timed out after ${timeoutMs} ms`);
    this.deadline = setTimeout(timeOut, timeoutMs);
  }

  private async run(): Promise<Ending> {
    const { host, pool, session, command, timeoutMs, confinement } = this.options;
    const { bashOutputKillBytes, bashPreviewChars } = host.config.limits;
    const job = { command, cwd: session.cwd, path: pool.path, envFiles: host.envFiles };
    const running = this.process.run(job, (bytes) => {
      this.output.add(bytes);
      if (this.output.bytes > bashOutputKillBytes) this.kill(`Printed over ${bashOutputKillBytes} bytes`);
    });
    this.limitTime(timeoutMs);
    if (!confinement) pool.refill();
    const exit = await running.finally(() => clearTimeout(this.deadline));
    await this.killing?.done;
    const refusals = confinement?.release(exit.status === 0 ? undefined : this.output.latest(bashPreviewChars)) ?? [];
    return { ...exit, killed: this.killing?.reason, refusals };
  }
}

/** The first line of what is said about a command that did not succeed. */
export function headline({ killed, status }: Ending): string {
  return killed ? `${killed}. The command and its children were killed.` : `Exit code ${status}`;
}
