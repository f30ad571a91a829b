import { endsWithin, lazy, messageOf, printable, UserError } from "@rein/core";
import type { Config } from "@rein/settings";
import { killTree, MARKER_VARIABLE } from "./shell/process-tree.ts";
import { Reaper } from "./shell/reaper.ts";

export interface ServerProcess {
  stdout: ReadableStream<Uint8Array<ArrayBuffer>>;
  write(data: string | Uint8Array): void;
  /** Resolves with a sentence on how it ended. */
  ended: Promise<string>;
  /** Ends it and all that it started. */
  stop(): Promise<void>;
}

const STDERR_TAIL_CHARS = 600;

/** Starts MCP and language servers, and sees to it that none outlives rein, even behind a wrapper script. */
export class ServerProcesses {
  private readonly running = new Set<ServerProcess>();
  private reaper?: Reaper;

  constructor(private readonly config: Config) {}

  spawn(command: string[], env: Record<string, string>): ServerProcess {
    const { config } = this;
    this.reaper ??= new Reaper(config.env.PATH);
    const marker = this.reaper.nextMarker();
    const child = start(command, { ...env, [MARKER_VARIABLE]: marker }, config.cwd);
    this.reaper.watch(child.pid);
    const stderr = readTail(child.stderr);
    const kill = lazy(() => killTree(child.pid, marker, config.limits.serverStopGraceMs));
    const ignoringClosedPipe = async (action: () => unknown): Promise<unknown> =>
      Promise.try(action).catch(() => undefined);

    const server: ServerProcess = {
      stdout: child.stdout,
      write: (data) => void ignoringClosedPipe(() => Promise.all([child.stdin.write(data), child.stdin.flush()])),
      ended: child.exited.then(async (status) => {
        await kill();
        const said = printable(await stderr).trim();
        const how = child.signalCode ? `was ended by ${child.signalCode}` : `exited with status ${status}`;
        return `It ${how}.${said && ` It last said: ${said}`}`;
      }),
      stop: async () => {
        void ignoringClosedPipe(() => child.stdin.end());
        // The end of its input is a server's cue to save its state and leave.
        await endsWithin(child.exited, config.limits.serverExitWaitMs);
        await kill();
        this.running.delete(server);
      },
    };
    this.running.add(server);
    return server;
  }

  async close(): Promise<void> {
    await Promise.all([...this.running].map((server) => server.stop()));
    await this.reaper?.close();
    this.reaper = undefined;
  }
}

function start(command: string[], env: Record<string, string>, cwd: string): Bun.Subprocess<"pipe", "pipe", "pipe"> {
  try {
    return Bun.spawn(command, { cwd, env, stdio: ["pipe", "pipe", "pipe"], detached: true });
  } catch (error) {
    throw new UserError(`Cannot start ${command[0]} (${messageOf(error)}). Install it, or fix the command.`);
  }
}

/** Reads all of it, or a talkative server would block on a full pipe. */
async function readTail(stream: ReadableStream<Uint8Array>): Promise<string> {
  const decoder = new TextDecoder();
  let tail = "";
  for await (const chunk of stream) tail = (tail + decoder.decode(chunk, { stream: true })).slice(-STDERR_TAIL_CHARS);
  return tail;
}
