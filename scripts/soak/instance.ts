import { readFileSync } from "node:fs";
import { BINARY, type World } from "../../test/support/index.ts";

const STREAM = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"];

export interface OutputLine {
  type: string;
  subtype?: string;
  uuid?: string;
  is_error?: boolean;
  result?: string;
  errors?: string[];
  message?: { id?: string; content: { type: string; id?: string; tool_use_id?: string; is_error?: boolean }[] };
}

/** One run of the binary, driven over stream-json. Unlike the tests' `Running`, it keeps no output. */
export class Instance {
  readonly ended: Promise<{ stderr: string; code: number }>;
  private readonly child: Bun.Subprocess<"pipe", "pipe", "pipe">;
  private onResult?: (line: OutputLine | undefined) => void;

  constructor(world: World, args: string[], onLine: (line: OutputLine) => void) {
    const { project: cwd, env } = world;
    this.child = Bun.spawn([BINARY, ...STREAM, ...args], { cwd, env, stdin: "pipe", stderr: "pipe", detached: true });
    this.ended = Promise.all([this.child.stderr.text(), this.child.exited, this.read(onLine)]).then(
      ([stderr, code]) => {
        this.onResult?.(undefined);
        return { stderr, code };
      },
    );
  }

  get pid(): number {
    return this.child.pid;
  }

  get residentMegabytes(): number {
    return Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${this.pid}/status`, "utf8"))?.[1]) / 1024;
  }

  /** The turn's result, or undefined if the process ends first. */
  ask(content: string): Promise<OutputLine | undefined> {
    this.send({ type: "user", message: { role: "user", content } });
    return new Promise((resolve) => {
      this.onResult = resolve;
    });
  }

  interrupt(): void {
    this.send({ type: "control_request", request_id: crypto.randomUUID(), request: { subtype: "interrupt" } });
  }

  kill(): void {
    this.child.kill("SIGKILL");
  }

  close(): void {
    void this.child.stdin.end();
  }

  private send(line: object): void {
    this.child.stdin.write(`${JSON.stringify(line)}\n`);
    void this.child.stdin.flush();
  }

  private async read(onLine: (line: OutputLine) => void): Promise<void> {
    let partial = "";
    for await (const chunk of this.child.stdout.pipeThrough(new TextDecoderStream())) {
      const lines = (partial + chunk).split("\n");
      partial = lines.pop() ?? "";
      for (const text of lines) {
        const line: OutputLine = JSON.parse(text);
        onLine(line);
        if (line.type === "result") this.onResult?.(line);
      }
    }
  }
}
