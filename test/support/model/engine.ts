import { reject } from "./api-error.ts";
import { PromptCache, promptTokens, tokensOf } from "./billing.ts";
import { type AssistantMessage, type Block, blocksOf, type RequestBody } from "./messages.ts";
import type { RecordedRequest, Reply, Script } from "./script.ts";
import { UNBOUND_SIGNATURE, verifyThinking } from "./signing.ts";
import { validate } from "./validate.ts";

export interface EngineOptions {
  /** Open each reply with thinking that is valid only after an unchanged history. */
  signed?: boolean;
  /** Count tokens and bill a prompt cache. Otherwise every reply reports `FLAT_USAGE`. */
  billed?: boolean;
  /** Refuse a prompt of more tokens than this. Implies `billed`. */
  window?: number;
}

export const FLAT_USAGE = {
  input_tokens: 100,
  output_tokens: 10,
  cache_read_input_tokens: 0,
  cache_creation_input_tokens: 0,
};

// Shared by all servers, so that a session resumed against a second one never sees an id twice.
let lastId = 0;
const nextId = (kind: string): string => `${kind}_${String(++lastId).padStart(8, "0")}`;

/** Turns a Messages request into the script's next message. Knows nothing of HTTP. */
export class ScriptEngine {
  private step = 0;
  private readonly cache = new PromptCache();
  private readonly pausedEndings = new Set<string>();

  constructor(
    private readonly script: Script,
    private readonly options: EngineOptions,
  ) {}

  /** Steps of a list that no request has used yet. */
  get remaining(): number {
    return Array.isArray(this.script) ? Math.max(0, this.script.length - this.step) : 0;
  }

  async answer(request: RecordedRequest, betas: string[]): Promise<{ reply: Reply; message: AssistantMessage }> {
    const { body } = request;
    const { signed, window, billed = window !== undefined } = this.options;
    await validate(body, { betas, resumesPause: this.resumesPause(body) });
    const sign = signed ? verifyThinking(body) : undefined;
    if (window !== undefined) checkWindow(body, window);

    const reply = await this.nextReply(request);
    const content = contentOf(reply, sign);
    const stop = reply.stop ?? (content.some((block) => block.type === "tool_use") ? "tool_use" : "end_turn");
    if (stop === "pause_turn" || stop === "compaction") this.pausedEndings.add(endingOf(content));
    const usage = billed && !reply.error ? { ...this.cache.bill(body), output_tokens: tokensOf(content) } : FLAT_USAGE;
    const message: AssistantMessage = {
      id: nextId("msg"),
      type: "message",
      role: "assistant",
      model: body.model,
      content,
      stop_reason: stop,
      stop_sequence: null,
      stop_details: reply.stopDetails ?? null,
      usage: { ...usage, ...reply.usage },
    };
    return { reply, message };
  }

  private nextReply(request: RecordedRequest): Reply | Promise<Reply> {
    const step = Array.isArray(this.script) ? this.script[this.step++] : this.script;
    if (!step) reject(`The script has no reply left for request ${request.index + 1}`);
    return typeof step === "function" ? step(request) : step;
  }

  private resumesPause(body: RequestBody): boolean {
    return this.pausedEndings.size > 0 && this.pausedEndings.has(endingOf(blocksOf(body.messages?.at(-1)?.content)));
  }
}

function checkWindow(body: RequestBody, window: number): void {
  const tokens = promptTokens(body);
  if (tokens > window) reject(`prompt is too long: ${tokens} tokens > ${window} maximum`);
}

function endingOf(content: Block[]): string {
  const last = content.at(-1);
  return JSON.stringify([last?.type, last?.id, last?.tool_use_id, last?.text]);
}

function contentOf(reply: Reply, sign: ((thinking: string) => string) | undefined): Block[] {
  const content: Block[] = [];
  if (sign || reply.thinking !== undefined) {
    const thinking = reply.thinking ?? "";
    content.push({ type: "thinking", thinking, signature: sign?.(thinking) ?? UNBOUND_SIGNATURE });
  }
  content.push(...(reply.blocks ?? []));
  if (reply.text !== undefined) content.push({ type: "text", text: reply.text });
  for (const { id = nextId("toolu"), name, input } of reply.calls ?? [])
    content.push({ type: "tool_use", id, name, input });
  return content;
}
