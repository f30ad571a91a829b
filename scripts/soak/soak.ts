import { asksForSummary, SIGNING_MODEL, summary } from "../../test/context/helpers.ts";
import {
  descendantsOf,
  isAlive,
  Random,
  type RecordedRequest,
  type Reply,
  say,
  until,
  World,
} from "../../test/support/index.ts";
import { keysOf, memoryGrows, quarterMedians, recordedKeys, repeated } from "./audit.ts";
import type { SmallDisk } from "./disk.ts";
import { FAULTS, type Saboteur } from "./faults.ts";
import { Instance, type OutputLine } from "./instance.ts";
import { Work } from "./work.ts";

/** Kills stop after this share of the rounds, so that one process lives long enough to show its memory. */
const KILLING_SHARE = 0.5;
const FAULT_CHANCE = 0.08;
const ROUNDS_PER_TURN = 30;
const WINDOW_TOKENS = 60_000;
const SILENCE_MS = 60_000;

export interface SoakOptions {
  rounds: number;
  seed: number;
  ledger: string;
  disk?: SmallDisk;
}

export interface Report {
  seed: number;
  rounds: number;
  seconds: number;
  requests: number;
  summaries: number;
  toolResults: number;
  failedCalls: number;
  injected: Record<string, number>;
  /** Of the last process: its rounds, and its median resident megabytes in each quarter of them. */
  memory: { rounds: number; megabytes: number[] };
  violations: string[];
}

export class Soak implements Saboteur {
  readonly random: Random;
  readonly work: Work;
  private readonly sessionId = crypto.randomUUID();
  private readonly tally = { rounds: 0, summaries: 0, toolResults: 0, failedCalls: 0 };
  private readonly injected: Record<string, number> = {};
  private readonly violations = new Set<string>();
  private readonly answeredPrompts: string[] = [];
  private editsMade = 0;
  private readonly shown = new Set<string>();
  private readonly doomedCalls = new Set<string>();
  private instance: Instance;
  private memory: number[] = [];
  private deck: string[] = [];
  private struck?: { action: "interrupt" | "kill"; done: Promise<number[]> };
  private latestCall = "";
  /** The calls made since the last summary. Output may arrive after the request that follows it. */
  private readonly unsummarised = new Set<string | undefined>();
  private readonly watchdog = setTimeout(() => this.giveUp(), SILENCE_MS);

  static async run(options: SoakOptions): Promise<Report> {
    await using world = await World.create();
    let soak: Soak | undefined;
    const serving = { signed: true, retain: false, window: WINDOW_TOKENS };
    const model = await world.serve((request) => soak?.reply(request) ?? {}, serving);
    soak = new Soak(world, options);
    const started = performance.now();
    await soak.drive();
    return {
      seed: options.seed,
      ...soak.tally,
      seconds: Math.round((performance.now() - started) / 1000),
      requests: model.requests.length,
      injected: soak.injected,
      memory: { rounds: soak.memory.length, megabytes: quarterMedians(soak.memory) },
      violations: [...new Set(model.faults.map((fault) => `Malformed request: ${fault}`)), ...soak.violations],
    };
  }

  private constructor(
    private readonly world: World,
    private readonly options: SoakOptions,
  ) {
    this.random = new Random(options.seed);
    this.work = new Work(world, this.random, options.ledger);
    world.env.CLAUDE_CODE_AUTO_COMPACT_WINDOW = String(WINDOW_TOKENS);
    this.instance = this.launch("--session-id");
  }

  doomed(how: Reply): Reply {
    const call = this.work.command();
    this.doomedCalls.add(call.id ?? "");
    return { text: "Next.", calls: [call], ...how };
  }

  strike(action: "interrupt" | "kill", when: "soon" | "while waiting"): void {
    const { instance, work } = this;
    const { waits } = work;
    const moment =
      when === "soon"
        ? Bun.sleep(this.random.int(0, 12))
        : until(() => work.waits > waits).catch(() => this.violate("A slow call never began"));
    const done = moment.then(() => {
      const children = descendantsOf(instance.pid);
      instance[action]();
      return children;
    });
    this.struck = { action, done };
  }

  fillDisk = (): void => this.options.disk?.fill(this.random.int(0, 6));

  private launch(flag: string): Instance {
    this.memory = [];
    return new Instance(this.world, [...SIGNING_MODEL, flag, this.sessionId], (line) => this.observe(line));
  }

  private async drive(): Promise<void> {
    for (let turn = 1; this.tally.rounds < this.options.rounds && this.violations.size === 0; turn++) {
      const prompt = `Task ${turn}: keep working.`;
      const result = await this.instance.ask(prompt);
      if (result && !result.is_error) this.answeredPrompts.push(prompt);
      await this.settle(result);
    }
    const children = descendantsOf(this.instance.pid);
    this.instance.close();
    await this.expectNothingLeft(children);
    clearTimeout(this.watchdog);
    this.audit();
  }

  private reply(request: RecordedRequest): Reply {
    if (asksForSummary(request)) {
      this.tally.summaries++;
      this.unsummarised.clear();
      return summary();
    }
    if (this.unsummarised.has(this.latestCall) && !request.raw.includes(this.latestCall))
      this.violate(`A request lacks ${this.latestCall}`);
    const isCalm = !this.struck && !this.options.disk?.isFull;
    if (this.violations.size > 0) return say("Stopping.");
    if (isCalm && (this.tally.rounds >= this.options.rounds || this.random.chance(1 / ROUNDS_PER_TURN))) {
      return say("Done.");
    }
    const reply = isCalm && this.wantsFault() ? this.nextFault() : { calls: this.work.any() };
    for (const { id } of reply.calls ?? []) this.unsummarised.add(id);
    if (reply.calls && !this.doomedCalls.has(reply.calls[0]?.id ?? "")) {
      this.tally.rounds++;
      if (!this.struck) this.memory.push(this.instance.residentMegabytes);
    }
    return reply;
  }

  /** A short run gets faults more often, until it has had every kind. */
  private wantsFault(): boolean {
    const hadAll = Object.keys(this.injected).length >= this.kinds().length;
    return this.tally.rounds > 0 && this.random.chance(hadAll ? FAULT_CHANCE : 0.5);
  }

  private kinds(): string[] {
    return Object.keys(FAULTS).filter((name) => this.options.disk || name !== "full disk");
  }

  private nextFault(): Reply {
    if (this.deck.length === 0) {
      const mayKill = this.tally.rounds < this.options.rounds * KILLING_SHARE;
      this.deck = this.kinds().filter((name) => mayKill || !name.startsWith("kill"));
    }
    const [name = ""] = this.deck.splice(this.random.int(0, this.deck.length - 1), 1);
    this.injected[name] = (this.injected[name] ?? 0) + 1;
    return FAULTS[name]?.(this) ?? {};
  }

  private observe(line: OutputLine): void {
    this.watchdog.refresh();
    for (const key of keysOf(line)) this.shown.add(key);
    for (const block of line.message?.content ?? []) {
      if (block.type !== "tool_result") continue;
      this.latestCall = block.tool_use_id ?? "";
      this.tally.toolResults++;
      if (block.is_error) this.tally.failedCalls++;
      else if (this.work.edits.has(this.latestCall)) this.editsMade++;
    }
  }

  /** Checks that the turn ended as its fault should make it, and makes ready for the next. */
  private async settle(result: OutputLine | undefined): Promise<void> {
    const { struck, options } = this;
    const children = await struck?.done;
    const said = [result?.result, result?.errors].flat().join(" ");
    if (struck?.action === "kill") {
      await this.expectNothingLeft(children);
      this.instance = this.launch("--resume");
    } else if (!result) this.violate(`rein ended by itself: ${(await this.instance.ended).stderr.slice(-500)}`);
    else if (options.disk?.isFull) {
      if (!(result.is_error && /no space left/i.test(said))) this.violate(`A full disk was reported as: ${said}`);
      options.disk.free();
    } else if (result.is_error && !struck) this.violate(`A turn failed: ${said}`);
    this.struck = undefined;
    for (const name of this.work.tornFiles()) this.violate(`Half-written file: ${name}`);
  }

  private async expectNothingLeft(children: number[] = []): Promise<void> {
    await this.instance.ended;
    const left = (): number[] => [...children.filter(isAlive), ...this.world.processes()];
    await until(() => left().length === 0).catch(() => this.violate(`Processes left behind: ${left()}`));
  }

  private audit(): void {
    const { ran } = this.work;
    const transcript = this.world.read(this.world.transcriptPath(this.sessionId));
    const recorded = recordedKeys(transcript);
    const prompts = new Set(transcript.match(/Task \d+: keep working\./g));
    for (const prompt of new Set(this.answeredPrompts).difference(prompts))
      this.violate(`Not in the transcript: ${prompt}`);
    if (this.editsMade < this.work.edits.size / 2)
      this.violate(`Only ${this.editsMade} of ${this.work.edits.size} edits were made`);
    for (const id of repeated(ran)) this.violate(`Ran twice: ${id}`);
    for (const id of ran) {
      if (this.doomedCalls.has(id)) this.violate(`Ran, though its reply was never whole: ${id}`);
      if (!recorded.has(`call ${id}`)) this.violate(`Ran, but is not in the transcript: ${id}`);
    }
    for (const key of this.shown.difference(recorded)) this.violate(`Shown, but not in the transcript: ${key}`);
    if (ran.length < this.tally.rounds / 4) this.violate(`Only ${ran.length} commands and MCP calls ran`);
    if (memoryGrows(this.memory)) this.violate(`Memory grows: ${quarterMedians(this.memory).join(", ")} MB`);
  }

  private giveUp(): void {
    this.violate(`rein was silent for ${SILENCE_MS / 1000} s`);
    this.instance.kill();
  }

  private violate(what: string): void {
    this.violations.add(what);
  }
}
