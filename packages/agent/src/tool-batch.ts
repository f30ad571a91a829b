import type { ResultDraft, Tool, ToolOutcome, ToolUseBlock } from "@rein/core";
import type { Conversation } from "./conversation.ts";
import { callTool } from "./tool-call.ts";
import { availableTools } from "./toolbox.ts";

/** Answers the calls of one reply. Neighbours that only read run together; any other call runs alone, in order. */
export async function runBatch(
  uses: readonly ToolUseBlock[],
  malformed: Record<string, string> | undefined,
  session: Conversation,
  signal: AbortSignal,
): Promise<ToolOutcome[]> {
  const tools = uses.length > 1 ? availableTools(session.runtime, session) : [];
  const outcomes: Promise<ToolOutcome>[] = [];
  const running = new Set<Promise<unknown>>();

  for (const use of uses) {
    const concurrent = isConcurrent(use, tools);
    const room = concurrent ? session.runtime.config.limits.maxConcurrentTools : 1;
    while (running.size >= room) await Promise.race(running);
    const outcome = callTool(use, { session, signal, malformed: malformed?.[use.id] })
      .then((answered) => record(answered, session))
      .finally(() => running.delete(outcome));
    running.add(outcome);
    outcomes.push(outcome);
    if (!concurrent) await outcome;
  }
  return Promise.all(outcomes);
}

function isConcurrent({ name, input }: Pick<ToolUseBlock, "name" | "input">, tools: readonly Tool[]): boolean {
  const tool = tools.find((candidate) => candidate.name === name);
  const parsed = tool?.redirect && tool.input.safeParse(input).data;
  const target = parsed && tool.redirect?.(parsed);
  return target ? isConcurrent(target, tools) : tool?.concurrent === true;
}

function record(outcome: ToolOutcome, session: Conversation): ToolOutcome {
  const { name, title, diff, result } = outcome;
  const draft: ResultDraft = {
    type: "user",
    message: { role: "user", content: [result] },
    tool: { name, title, diff },
  };
  session.emit({ type: "entry", entry: session.transcript.append(draft), outcome });
  return outcome;
}
