import {
  type AssistantBlock,
  addUsage,
  type LoopSteps,
  ModelError,
  type ModelEvent,
  messageOf,
  noUsage,
  type Reply,
  runLoop,
  type ToolUseBlock,
  TurnEnd,
  type TurnResult,
  textBlock,
  textOf,
} from "@rein/core";
import type { Conversation } from "./conversation.ts";
import type { Prompt } from "./feature.ts";
import type { Runtime } from "./runtime.ts";
import { runBatch } from "./tool-batch.ts";

/** After these the next reply goes on with the same answer. */
const UNFINISHED = new Set<TurnResult["stopReason"]>([
  "max_tokens",
  "model_context_window_exceeded",
  "server_timeout",
  "pause_turn",
]);

/** One turn of one conversation: the steps that the loop takes, and the tally of what they did. */
export class Turn implements LoopSteps {
  readonly signal: AbortSignal;
  readonly result: TurnResult = {
    end: new TurnEnd("completed"),
    text: "",
    stopReason: null,
    rounds: 0,
    toolCalls: 0,
    durationMs: 0,
    apiDurationMs: 0,
    usage: noUsage(),
    denials: [],
  };
  private readonly runtime: Runtime;
  private answerSoFar = "";

  private constructor(readonly session: Conversation) {
    session.turn = new AbortController();
    this.signal = session.turn.signal;
    this.runtime = session.runtime;
  }

  /** Runs `work` as one turn. However it ends, the ending is in the result and nothing is thrown. */
  static async run(session: Conversation, work: (turn: Turn) => Promise<void>): Promise<TurnResult> {
    const turn = new Turn(session);
    const { result, signal } = turn;
    const started = performance.now();
    const fail = (error: unknown): void => {
      result.end = endOf(signal.aborted ? signal.reason : error);
    };
    session.emit({ type: "turn_start" });
    await work(turn).catch(fail);
    await session.runtime.each((feature) => feature.turnEnded?.(result, session)).catch(fail);
    session.turn = undefined;
    if (!session.subagent) result.denials = session.runtime.denials.splice(0);
    result.durationMs = Math.round(performance.now() - started);
    result.apiDurationMs = Math.round(result.apiDurationMs);
    session.emit({ type: "turn_end", result });
    return result;
  }

  /** Lets the model work until it is done. Without a prompt it answers the queued reminders. */
  async converse(prompt?: Prompt): Promise<void> {
    const { session, runtime } = this;
    if (prompt) await this.accept(prompt);
    const limits = {
      maxToolRounds: (session.subagent ? session.subagent.definition.maxTurns : runtime.options.maxTurns) ?? Infinity,
      maxFruitlessReplies: runtime.config.limits.maxFruitlessReplies,
    };
    for await (const event of runLoop(this, limits, this.signal)) session.emit(event);
  }

  /** Adds a prompt to the conversation. */
  async accept(prompt: Prompt): Promise<void> {
    const { session, signal } = this;
    await this.runtime.each((feature) => feature.beforePrompt?.(prompt, session, signal));
    session.flushReminders();
    session.record(
      { type: "user", message: { role: "user", content: prompt.content }, typed: prompt.typed },
      prompt.uuid,
    );
  }

  async *ask(): AsyncGenerator<ModelEvent, Reply> {
    const { session, runtime, signal } = this;
    this.checkBudget();
    await this.acceptSteering();
    await runtime.each((feature) => feature.beforeRequest?.(session, signal));
    session.settlePrefix();
    session.flushReminders();
    while (true) {
      const request = await session.context.prepare(signal);
      const started = performance.now();
      session.emit({ type: "status", status: "requesting" });
      try {
        return yield* runtime.models.stream(request, signal);
      } catch (error) {
        if (!(error instanceof ModelError && error.fault && (await session.context.recover(error, signal))))
          throw error;
      } finally {
        this.result.apiDurationMs += performance.now() - started;
      }
    }
  }

  record(reply: Reply, kept: AssistantBlock[]): void {
    const { result } = this;
    result.rounds++;
    result.text = this.answerSoFar + textOf(kept);
    // What leads up to a call is no part of the answer.
    const goesOn =
      UNFINISHED.has(reply.message.stop_reason) && !reply.message.content.some(({ type }) => type === "tool_use");
    this.answerSoFar = goesOn ? result.text : "";
    result.stopReason = reply.message.stop_reason;
    addUsage(result.usage, reply.message.usage);
    this.session.recordReply(reply, kept);
  }

  async runTools(uses: ToolUseBlock[], reply: Reply): Promise<void> {
    const { session, signal, result } = this;
    const outcomes = await runBatch(uses, reply.malformedCalls, session, signal);
    result.toolCalls += uses.length;
    for (const { denied, name, input, result: answer } of outcomes) {
      if (denied) this.runtime.denials.push({ toolName: name, toolUseId: answer.tool_use_id, input });
    }
    signal.throwIfAborted();
    await this.runtime.each((feature) => feature.afterTools?.(outcomes, session, signal));
  }

  nudge(text: string): void {
    this.session.record({ type: "user", message: { role: "user", content: [textBlock(text)] }, isMeta: true });
  }

  compact(): Promise<void> {
    return this.session.context.compact("auto", this.signal);
  }

  async hasMore(): Promise<boolean> {
    const { session, signal } = this;
    if (session.woken || (await this.acceptSteering())) return true;
    await this.runtime.each((feature) => feature.beforeFinish?.(this.result.text, session, signal));
    signal.throwIfAborted();
    return session.woken;
  }

  /** True if a prompt was added. One that a hook turns away does not end the work in hand. */
  private async acceptSteering(): Promise<boolean> {
    let accepted = false;
    for (const prompt of this.session.steering.splice(0)) {
      try {
        await this.accept(prompt);
        accepted = true;
      } catch (error) {
        if (!(error instanceof TurnEnd) || this.signal.aborted) throw error;
        this.session.emit({ type: "notice", level: "warning", text: error.message });
      }
      this.session.emit({ type: "changed" });
    }
    return accepted;
  }

  private checkBudget(): void {
    const { options, spending } = this.runtime;
    if (options.maxBudgetUsd === undefined || spending.thisRunUSD < options.maxBudgetUsd) return;
    const advice = "Raise --max-budget-usd and use --continue to go on.";
    throw new TurnEnd("budget_exhausted", `Reached the budget of $${options.maxBudgetUsd}. ${advice}`);
  }
}

function endOf(error: unknown): TurnEnd {
  if (error instanceof TurnEnd) return error;
  if (!(error instanceof ModelError)) return new TurnEnd("failed", messageOf(error));
  return new TurnEnd(error.fault === "too_long" ? "prompt_too_long" : "api_error", error.message, error);
}
