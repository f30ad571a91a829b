import { createContextEngine } from "../../packages/compaction/src/engine.ts";
import {
  type AssistantMessage,
  type ContentBlock,
  type ContextEngine,
  type EntryDraft,
  isPrompt,
  ModelError,
  type ModelInfo,
  type ModelRequest,
  type Session,
  type Transcript,
  TurnEnd,
  textBlock,
} from "../../packages/core/src/index.ts";
import { createTranscript, forkTranscript, openTranscript } from "../../packages/sessions/src/store.ts";
import { type Config, loadConfig } from "../../packages/settings/src/index.ts";
import {
  expect,
  forSeeds,
  type Random,
  type RecordedRequest,
  type Reply,
  type RequestBody,
  test,
} from "../support/fixture.ts";
import { ScriptEngine } from "../support/model/engine.ts";
import { parseJson } from "../support/model/validate.ts";
import { cachedParts, summary } from "./helpers.ts";

const base = {
  provider: "anthropic",
  displayName: "",
  contextWindow: 12_000,
  maxOutputTokens: 1000,
  prices: { input: 1, output: 5, cacheRead: 0.1, cacheWrite: 1.25 },
  supportsWebSearch: false,
  bindsThinking: true,
};
const MODELS: ModelInfo[] = [
  { ...base, id: "claude-sonnet-5-6", acceptsSystemMessages: true },
  { ...base, id: "claude-opus-5-6", acceptsSystemMessages: false },
];
const HOSTILE = ["\ud83d", " ", "\n", "</system-reminder>", "<total_tokens>", "😀", "word "];
const EDITS = ["clearing", "compaction", "undo", "model", "prefix", "repair"];

/** A conversation with the real store and engine, driven at random against the strict, signing server. */
class Walk {
  transcript: Transcript;
  engine!: ContextEngine;
  model = MODELS[0] as ModelInfo;
  private reply: Reply = {};
  private readonly server = new ScriptEngine(() => this.reply, { signed: true, window: base.contextWindow });
  /** The last answered request, while the next must extend it. */
  private extended: string[] = [];

  constructor(
    private readonly config: Config,
    private readonly random: Random,
    private readonly seen: Set<string>,
  ) {
    this.transcript = createTranscript(config, { persist: true });
    this.attach();
    this.changePrefix();
    this.prompt();
  }

  async step() {
    const { random } = this;
    const rare = [this.resume, this.fork, this.changePrefix, this.changeModel, this.compact, this.undo, this.rewind];
    const common = [this.prompt, this.remind, this.round, this.round, this.round, this.round, this.round];
    await random.pick<() => unknown>(random.chance(0.1) ? rare : common).call(this);
  }

  private attach() {
    const walk = this;
    const session = {
      transcript: this.transcript,
      get model() {
        return walk.model;
      },
      emit() {},
      record: (draft: EntryDraft) => this.record(draft),
      sample: async (request: ModelRequest) => ({ message: await this.send(request, summary(this.text())) }),
    } as unknown as Session;
    this.engine = createContextEngine({
      session,
      config: this.config,
      beforeCompaction: async () => [],
      afterCompaction: async () => {},
    });
  }

  private record(draft: EntryDraft) {
    this.seen.add(draft.type === "clearing" && draft.folds ? "fold" : draft.type);
    if (EDITS.includes(draft.type)) this.extended = [];
    return this.transcript.append(draft);
  }

  private text() {
    return `x${this.random.text(6, HOSTILE)}`;
  }

  private bodyOf({ model, system, tools, messages }: ModelRequest): RequestBody {
    return parseJson(JSON.stringify({ model: model.id, max_tokens: 1000, system, tools, messages }));
  }

  private async send(request: ModelRequest, reply: Reply) {
    this.reply = reply;
    try {
      const { message } = await this.server.answer({ body: this.bodyOf(request) } as RecordedRequest, []);
      return message as unknown as AssistantMessage;
    } catch (error) {
      if (!String(error).includes("prompt is too long")) throw error;
      throw new ModelError(String(error), { kind: "invalid_request", fault: "too_long" });
    }
  }

  private prompt() {
    const content: ContentBlock[] = [textBlock(this.text()), textBlock(this.random.text(2, HOSTILE))];
    this.record({ type: "user", message: { role: "user", content } });
  }

  private remind() {
    this.record({
      type: "attachment",
      attachment: { kind: "note", role: this.random.pick(["user", "system"] as const), text: this.text() },
    });
  }

  private async round() {
    const { random } = this;
    const signal = new AbortController().signal;
    const calls = random.array(0, 3, () => ({
      name: random.pick(["Read", "Bash", "Bash", "Bash", "Bash", "Edit"]),
      input: {},
    }));
    let message: AssistantMessage;
    try {
      const request = await this.engine.prepare(signal);
      const parts = cachedParts({ body: this.bodyOf(request) });
      expect(parts.slice(0, this.extended.length)).toEqual(this.extended);
      message = await this.send(request, { text: random.pick(["ok", " \n", undefined]), calls });
      // An interrupt before the reply, or a reply that is thrown away.
      if (random.chance(0.1)) return;
      if (calls.length > 0) this.extended = parts;
    } catch (error) {
      if (error instanceof ModelError) return void (await this.engine.recover(error, signal));
      if (error instanceof TurnEnd) return this.compact();
      throw error;
    }
    this.record({ type: "assistant", message, costUSD: 0 });
    const uses = message.content.filter((block) => block.type === "tool_use");
    // Results arrive in any order, and a crash loses some.
    for (const { id, name } of random.chance() ? uses : uses.reverse()) {
      if (random.chance(0.05)) continue;
      const content = random.text(4, HOSTILE) + "data ".repeat(random.pick([0, 100, 600, 600, 2000]));
      const result = this.engine.cap({ type: "tool_result", tool_use_id: id, content, is_error: random.chance(0.1) });
      this.record({ type: "user", message: { role: "user", content: [result] }, tool: { name, title: this.text() } });
    }
  }

  private async compact() {
    if (this.transcript.live.some(isPrompt)) await this.engine.compact("manual", new AbortController().signal);
  }

  private resume() {
    this.transcript.close();
    const { transcript, warnings } = openTranscript(this.config, this.transcript.path as string);
    expect(warnings).toEqual([]);
    expect(transcript.live.map(({ uuid }) => uuid)).toEqual(this.transcript.live.map(({ uuid }) => uuid));
    this.transcript = transcript;
    this.attach();
  }

  private fork() {
    const source = this.transcript;
    this.transcript = forkTranscript(this.config, source, { persist: true });
    source.close();
    this.attach();
  }

  private changePrefix() {
    const tools = [{ name: "Read", description: this.text(), input_schema: { type: "object" } }];
    this.record({ type: "prefix", system: this.random.pick(["", this.text()]), tools });
  }

  private changeModel() {
    this.model = this.random.pick(MODELS);
  }

  private undo() {
    const [first] = this.transcript.live;
    if (first?.type === "compaction") this.record({ type: "undo", compactionUuid: first.uuid });
  }

  private rewind() {
    this.transcript.rewind(this.random.pick(this.transcript.history().filter(isPrompt)).uuid);
    this.extended = [];
    this.prompt();
  }
}

test("no sequence of calls, interrupts, clearings, compactions and resumes yields a malformed request", async ({
  world,
}) => {
  world.settings("user", { limits: { clearSmallResultTokens: 200, foldMinSavingTokens: 100 } });
  const config = await loadConfig({ cwd: world.project, env: world.env });
  const seen = new Set<string>();

  await forSeeds(Number(process.env.SEEDS ?? 15), async (random) => {
    const walk = new Walk(config, random, seen);
    for (let step = 0; step < 120; step++) await walk.step();
    walk.transcript.close();
  });

  expect([...seen]).toEqual(expect.arrayContaining(["clearing", "fold", "compaction", "undo"]));
});
