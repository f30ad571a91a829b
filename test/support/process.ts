import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { isAlive, until } from "./wait.ts";

export type JsonObject = Record<string, unknown>;

/** A test, or the fields that a line must have, such as `{ type: "result" }`. */
export type LineMatcher = JsonObject | ((line: JsonObject) => unknown);

export interface Launch {
  command: string[];
  cwd: string;
  env: Record<string, string>;
}

export interface RunResult {
  /** Null when a signal ended the process. */
  code: number | null;
  signal: Bun.Subprocess["signalCode"];
  stdout: string;
  stderr: string;
  /** Standard output as one JSON value. */
  json(): JsonObject;
  /** Standard output as JSON lines. */
  lines(): JsonObject[];
}

export function parseJsonLines(text: string): JsonObject[] {
  return text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

/** A process that a test talks to while it runs. */
export class Running {
  stdout = "";
  stderr = "";
  /** Settles once the process has ended and its output is complete. */
  readonly exited: Promise<RunResult>;
  private readonly child: Bun.Subprocess<"pipe" | "ignore", "pipe", "pipe">;
  private hasEnded = false;
  private readOffset = 0;

  constructor({ command, cwd, env }: Launch, stdin: "pipe" | "ignore") {
    // Its own session: it cannot reach the terminal that runs the tests.
    this.child = Bun.spawn(command, { cwd, env, stdin, stdout: "pipe", stderr: "pipe", detached: true });
    this.exited = this.finish();
  }

  get pid(): number {
    return this.child.pid;
  }

  write(data: string | Uint8Array): void {
    // A process may exit without reading its input; its exit code tells the test more than EPIPE would.
    Promise.try(async () => {
      await this.child.stdin?.write(data);
      await this.child.stdin?.flush();
    }).catch(() => {});
  }

  /** Writes one line: a string as it is, anything else as JSON. */
  send(line: unknown): void {
    this.write(`${typeof line === "string" ? line : JSON.stringify(line)}\n`);
  }

  /** Sends a stream-json user message. */
  sendUser(content: unknown): void {
    this.send({ type: "user", message: { role: "user", content }, parent_tool_use_id: null });
  }

  /** Closes standard input and waits for the exit. */
  end(): Promise<RunResult> {
    Promise.try(() => this.child.stdin?.end()).catch(() => {});
    return this.exited;
  }

  kill(signal: NodeJS.Signals = "SIGTERM"): Promise<RunResult> {
    this.child.kill(signal);
    return this.exited;
  }

  /** The complete JSON lines so far. */
  lines(): JsonObject[] {
    return parseJsonLines(this.stdout.slice(0, this.stdout.lastIndexOf("\n") + 1));
  }

  /** The next matching JSON line. Each call carries on after the line that the last one returned. */
  waitForLine(matcher: LineMatcher = {}): Promise<JsonObject> {
    const matches = typeof matcher === "function" ? matcher : (line: JsonObject) => Bun.deepMatch(matcher, line);
    return this.waitUntil(`a line like ${JSON.stringify(matcher) ?? matcher}`, () => {
      for (let line = this.nextLine(); line; line = this.nextLine()) if (matches(line)) return line;
    });
  }

  /** Waits for text on standard output or standard error. */
  async waitForText(text: string): Promise<void> {
    await this.waitUntil(JSON.stringify(text), () => this.stdout.includes(text) || this.stderr.includes(text));
  }

  /** Ends the process and all that it started, if it still runs. */
  async destroy(): Promise<void> {
    if (this.child.exitCode === null && this.child.signalCode === null) await killTree(this.pid);
  }

  private nextLine(): JsonObject | undefined {
    const end = this.stdout.indexOf("\n", this.readOffset);
    if (end < 0) return undefined;
    const line = this.stdout.slice(this.readOffset, end);
    this.readOffset = end + 1;
    return JSON.parse(line);
  }

  private waitUntil<T>(wanted: string, find: () => T): Promise<NonNullable<T>> {
    const explain = (): string => `${wanted}\nstdout: ${this.stdout.slice(-4000)}\nstderr: ${this.stderr.slice(-4000)}`;
    const poll = (): T => {
      const found = find();
      if (!found && this.hasEnded) throw new Error(`The process ended without printing ${explain()}`);
      return found;
    };
    return until(poll, { explain });
  }

  private async finish(): Promise<RunResult> {
    await Promise.all([this.collect("stdout"), this.collect("stderr"), this.child.exited]);
    this.hasEnded = true;
    const { stdout, stderr } = this;
    const json = (): JsonObject => {
      if (!stdout) throw new Error(`No JSON on stdout. stderr: ${stderr}`);
      return JSON.parse(stdout);
    };
    const { exitCode: code, signalCode: signal } = this.child;
    return { code, signal, stdout, stderr, json, lines: () => parseJsonLines(stdout) };
  }

  private async collect(stream: "stdout" | "stderr"): Promise<void> {
    const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
    for await (const chunk of this.child[stream]) this[stream] += decoder.decode(chunk, { stream: true });
    this[stream] += decoder.decode();
  }
}

/** Kills a process that we started, and its descendants, by their ids. */
export async function killTree(root: number): Promise<void> {
  const pids = [root, ...descendantsOf(root)];
  for (const pid of pids) {
    try {
      process.kill(pid, "SIGKILL");
    } catch {
      // It ended by itself meanwhile.
    }
  }
  await until(() => !pids.some(isAlive));
}

export function descendantsOf(pid: number): number[] {
  try {
    return readdirSync(`/proc/${pid}/task`)
      .flatMap((task) => readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").match(/\d+/g) ?? [])
      .flatMap((child) => [Number(child), ...descendantsOf(Number(child))]);
  } catch {
    return [];
  }
}

export function processesIn(directory: string): number[] {
  const worksThere = (pid: number): boolean => {
    try {
      return `${readlinkSync(`/proc/${pid}/cwd`)}/`.startsWith(`${directory}/`);
    } catch {
      return false;
    }
  };
  return readdirSync("/proc").map(Number).filter(worksThere);
}
