// The ways to start an agent, give it one prompt and wait for the answer.
import { descendantsOf, killTree, type RunResult, until, type World } from "../../test/support/index.ts";
import type { Contender } from "./contenders.ts";

export const ANSWER = "all-finished";
const PROMPT = "do the work";
const SCREEN_TIMEOUT_MS = 60_000;

export interface Usage {
  ms: number;
  /** Peak resident memory of the agent, or of its largest child if that is more. */
  megabytes: number;
}

export interface Run {
  contender: Contender;
  world: World;
  resume: string | undefined;
  /** Settles when the model starts on its last reply. */
  answered: Promise<void>;
}

export type FrontEnd = (run: Run) => Promise<Usage>;

const MEMORY_REPORT = "../memory";

/** A process inherits its parent's peak memory, so a small one stands between. */
function underTime(world: World): string[] {
  world.write({ [MEMORY_REPORT]: "" });
  return ["/usr/bin/time", "--quiet", "--format=%M", `--output=${world.path(MEMORY_REPORT)}`];
}

async function peakMegabytes(world: World): Promise<number> {
  return Number(await until(() => world.read(MEMORY_REPORT))) / 1024;
}

const resumeFlags = (resume: string | undefined): string[] => (resume ? ["--resume", resume] : []);

async function toExit({ contender, world, resume }: Run, args: string[], stdin?: string): Promise<Usage> {
  const options = { program: contender.program, wrap: underTime(world), stdin };
  const started = performance.now();
  const result = await world.run([...args, ...resumeFlags(resume)], options);
  const ms = performance.now() - started;
  requireOutput(result, ANSWER);
  return { ms, megabytes: await peakMegabytes(world) };
}

export function requireOutput({ code, stdout, stderr }: RunResult, wanted: string): void {
  if (code !== 0 || !stdout.includes(wanted)) throw new Error(`Status ${code}: ${(stdout + stderr).slice(-300)}`);
}

export function print(run: Run): Promise<Usage> {
  return toExit(run, [...run.contender.print, PROMPT]);
}

export function streamJson(run: Run): Promise<Usage> {
  const args = ["--input-format", "stream-json", "--output-format", "stream-json", "--include-partial-messages"];
  return toExit(run, args, `${JSON.stringify({ type: "user", message: { role: "user", content: PROMPT } })}\n`);
}

export async function acp({ contender, world, resume }: Run): Promise<Usage> {
  const command = [...underTime(world), contender.program, "acp"];
  const started = performance.now();
  const child = Bun.spawn(command, { cwd: world.project, env: world.env, stdin: "pipe" });
  const output = child.stdout.pipeThrough(new TextDecoderStream()).getReader();
  const received: string[][] = [];
  let unfinishedLine = "";

  async function request(method: string, params: object): Promise<{ sessionId?: string; stopReason?: string }> {
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: method, method, params })}\n`);
    while (true) {
      const { done, value } = await output.read();
      if (done) throw new Error(`No answer to ${method}`);
      const lines = (unfinishedLine + value).split("\n");
      unfinishedLine = lines.pop() ?? "";
      received.push(lines);
      const line = lines.find((one) => one.includes(`"id":"${method}"`));
      if (line) return JSON.parse(line).result ?? Promise.reject(new Error(line));
    }
  }

  try {
    await request("initialize", { protocolVersion: 1 });
    const place = { cwd: world.project, mcpServers: [], sessionId: resume };
    const { sessionId = resume } = await request(resume ? "session/resume" : "session/new", place);
    const { stopReason } = await request("session/prompt", { sessionId, prompt: [{ type: "text", text: PROMPT }] });
    if (stopReason !== "end_turn") throw new Error(`Stopped for ${stopReason}`);
  } finally {
    await child.stdin.end();
  }
  await child.exited;
  const ms = performance.now() - started;
  const shown = received.flat().map((line) => JSON.parse(line).params?.update?.content?.text ?? "");
  if (!shown.join("").includes(ANSWER)) throw new Error("The editor was not shown the answer");
  return { ms, megabytes: await peakMegabytes(world) };
}

export function terminal({ contender, world, resume, answered }: Run): Promise<Usage> {
  return onScreen(contender, world, [...(contender.terminal ?? []), PROMPT, ...resumeFlags(resume)], ANSWER, answered);
}

/** The time until `text` shows in tmux. Looking costs CPU time, so it starts only once `due` settles. */
export async function onScreen(
  { program }: Contender,
  world: World,
  args: string[],
  text: string,
  due?: Promise<void>,
): Promise<Usage> {
  // Waiting for Enter keeps the start of tmux out of the figure.
  const gate = ["sh", "-c", 'echo ready; read -r _; exec "$@"', "sh"];
  const screen = world.terminal(args, { program, wrap: [...gate, ...underTime(world)], columns: 120, rows: 40 });
  try {
    await screen.waitFor("ready");
    const started = performance.now();
    const timeout = AbortSignal.timeout(SCREEN_TIMEOUT_MS);
    screen.press("Enter");
    await Promise.race([due, new Promise((resolve) => timeout.addEventListener("abort", resolve))]);
    do {
      if (timeout.aborted) throw new Error(`No "${text}" on the screen:\n${screen.screen()}`);
      await Bun.sleep(2);
    } while (!screen.screen().includes(text));
    const ms = performance.now() - started;
    const [_time, agent] = descendantsOf(Number(screen.format("#{pane_pid}")));
    if (!agent) throw new Error(`The agent ended:\n${screen.screen()}`);
    await killTree(agent);
    return { ms, megabytes: await peakMegabytes(world) };
  } finally {
    await screen.destroy();
  }
}
