import type { AssistantBlock, ToolUseBlock } from "./messages.ts";
import type { ModelEvent, Reply } from "./model.ts";
import { dispose } from "./stop-reasons.ts";
import { TurnEnd } from "./turn.ts";

export interface LoopSteps {
  /** Prepares the context and streams one reply. */
  ask(): AsyncGenerator<ModelEvent, Reply>;
  record(reply: Reply, kept: AssistantBlock[]): void;
  /** Answers every call, even after an abort. */
  runTools(calls: ToolUseBlock[], reply: Reply): Promise<void>;
  nudge(text: string): void;
  compact(): Promise<void>;
  /** Asked when the model is done; true if something has been added for it to answer. */
  hasMore(): Promise<boolean>;
}

export interface LoopLimits {
  maxToolRounds: number;
  /** Replies in a row that neither call a tool nor finish. */
  maxFruitlessReplies: number;
}

/** One turn: ask the model and run its tool calls until it is done. Any other ending is thrown as a TurnEnd. */
export async function* runLoop(steps: LoopSteps, limits: LoopLimits, signal: AbortSignal): AsyncGenerator<ModelEvent> {
  let toolRounds = 0;
  let fruitless = 0;
  while (true) {
    signal.throwIfAborted();
    const reply = yield* steps.ask();
    const disposition = dispose(reply.message);
    steps.record(reply, disposition.keep);
    fruitless = disposition.next === "tools" || disposition.next === "finish" ? 0 : fruitless + 1;

    switch (disposition.next) {
      case "tools":
        await steps.runTools(
          disposition.keep.filter((block) => block.type === "tool_use"),
          reply,
        );
        if (++toolRounds < limits.maxToolRounds) break;
        throw new TurnEnd("max_turns", `Reached the limit of ${toolRounds} turns. Raise --max-turns, or --continue.`);
      case "finish":
        if (await steps.hasMore()) break;
        return;
      case "nudge":
        if (fruitless > limits.maxFruitlessReplies) throw disposition.failure;
        if (disposition.compact) await steps.compact();
        steps.nudge(disposition.nudge);
        break;
      case "resend":
        if (fruitless <= limits.maxFruitlessReplies) break;
        throw new TurnEnd("model_error", "The server keeps pausing the reply. Send a message to go on.");
      case "fail":
        throw disposition.failure;
    }
  }
}
