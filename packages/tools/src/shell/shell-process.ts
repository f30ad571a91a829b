import { closeSync, readSync, writeFileSync, writeSync } from "node:fs";
import { shellQuote } from "@rein/core";
import { openMemoryFile, openPipe } from "./descriptors.ts";
import { PipeReader, type Sink } from "./pipe-reader.ts";
import { killTree, MARKER_VARIABLE } from "./process-tree.ts";
import type { Reaper } from "./reaper.ts";
import type { Snapshot } from "./snapshot.ts";
import type { UserShell } from "./user-shell.ts";

export interface ShellJob {
  command: string;
  cwd: string;
  path: string;
  envFiles: readonly string[];
}

export interface ShellExit {
  status: number;
  /** Where the shell stood at the end, unless the command exited it. */
  cwd?: string;
}

/**
 * Descriptors 4 and 5 hold the snapshot. A shell that is kept waiting loads the functions; one that is wanted at once
 * loads them if the line on its input says so. Descriptor 3 gets the job, and then the final directory after it.
 * This is one line, so that line numbers in errors are the command's own.
 */
const DRIVER = [
  ". /dev/fd/4 >/dev/null 2>&1",
  "builtin read -r -t 0.05 __rein_go || { . /dev/fd/5 >/dev/null 2>&1; builtin read -r __rein_go || builtin exit; __rein_go=; }",
  "[[ $__rein_go != functions ]] || . /dev/fd/5 >/dev/null 2>&1",
  ". /dev/fd/3",
  "exec </dev/null 4<&- 5<&-",
  'builtin eval -- "$__rein_command" 3>&-',
  "{ __rein_status=$?; builtin set +eux; builtin pwd -P >&3; builtin exit $__rein_status; } 2>/dev/null",
].join("; ");

const cwdBuffer = Buffer.allocUnsafe(4097);

export function shellArguments({ kind, program }: UserShell): string[] {
  return [program, kind === "zsh" ? "-f" : "--norc", "-c", DRIVER, kind];
}

function jobScript({ command, cwd, path, envFiles }: ShellJob, { kind }: UserShell): string {
  return [
    `\\builtin cd ${kind === "zsh" ? "-q " : ""}-- ${shellQuote(cwd)} || \\builtin exit 126`,
    `\\builtin export PATH=${shellQuote(path)}`,
    ...envFiles.map(shellQuote).map((file) => `[[ -r ${file} ]] && \\. ${file} </dev/null`),
    `__rein_command=${shellQuote(command)}\n`,
  ].join("\n");
}

export interface ShellLaunch {
  shell: UserShell;
  argv: string[];
  env: Record<string, string>;
  snapshot: Snapshot;
  reaper: Reaper;
}

/** A shell for one command. It loads the snapshot and then waits, so it can be started before the command is known. */
export class ShellProcess {
  private readonly gate = openPipe();
  private readonly output = openPipe();
  private readonly mailbox = openMemoryFile();
  private readonly shell: UserShell;
  private readonly snapshot: Snapshot;
  private readonly marker: string;
  private readonly process: Bun.Subprocess;

  constructor({ shell, argv, env, snapshot, reaper }: ShellLaunch) {
    const { gate, output, mailbox } = this;
    this.shell = shell;
    this.snapshot = snapshot;
    this.marker = reaper.nextMarker();
    try {
      this.process = Bun.spawn(argv, {
        stdio: [gate.reader, output.writer, output.writer, mailbox, snapshot.basics, snapshot.functions],
        env: { ...env, [MARKER_VARIABLE]: this.marker },
        cwd: "/",
        // A session of its own has no terminal to prompt on.
        detached: true,
      });
    } catch (error) {
      this.discard();
      throw error;
    } finally {
      closeSync(output.writer);
    }
    this.process.unref();
    reaper.watch(this.process.pid);
  }

  get alive(): boolean {
    return this.process.exitCode === null && this.process.signalCode === null;
  }

  /** Resolves when the shell ends, whether or not its children have. */
  async run(job: ShellJob, sink: Sink): Promise<ShellExit> {
    const script = jobScript(job, this.shell);
    writeFileSync(this.mailbox, script);
    const needsFunctions = job.envFiles.length > 0 || this.snapshot.mayCallFunction(job.command);
    // The second line is for a shell whose first read timed out just as it took the first.
    writeSync(this.gate.writer, needsFunctions ? "functions\n\n" : "\n\n");
    this.closeGate();
    const reader = new PipeReader(this.output.reader, sink);
    this.process.ref();
    const status = await this.process.exited;
    reader.finish();

    const length = readSync(this.mailbox, cwdBuffer, 0, cwdBuffer.length, Buffer.byteLength(script));
    closeSync(this.mailbox);
    return {
      status,
      cwd: length > 1 ? cwdBuffer.toString("utf8", 0, length - 1) : undefined,
    };
  }

  kill(graceMs: number): Promise<void> {
    return killTree(this.process.pid, this.marker, graceMs);
  }

  /** Lets a shell that was given no command exit. */
  discard(): void {
    this.closeGate();
    closeSync(this.output.reader);
    closeSync(this.mailbox);
  }

  /** Our copy of the reading end stays open until here, so that writing to a dead shell cannot fail. */
  private closeGate(): void {
    closeSync(this.gate.reader);
    closeSync(this.gate.writer);
  }
}
