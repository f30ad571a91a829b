import { type Block, EFFORTS, type JsonObject, type Message, type ModelRequest, type Thinking } from "@rein/core";
import type { Config } from "@rein/settings";
import { type ClaudeModel, identifyClaude } from "../catalogue.ts";
import type { ModelFacts } from "../provider.ts";
import { isChatSignature } from "../reasoning.ts";
import { configuredEffort, configuredThinking, fitEffort } from "../wishes.ts";

const MIN_THINKING_BUDGET = 1024;
const EFFORTS_WITHOUT_THINKING = ["low", "medium", "high"] as const;

export function messagesBody(request: ModelRequest, facts: ModelFacts, config: Config): JsonObject {
  const model = identifyClaude(request.model.id)?.model;
  const maxTokens = Math.min(request.maxTokens ?? facts.maxOutputTokens, facts.maxOutputTokens);
  const wish = request.thinking ?? configuredThinking(config);
  const thinking = fitThinking(wish, model, maxTokens, config.limits.thinkingBudgetTokens);
  const wanted = request.effort ?? configuredEffort(config);
  const isOff = thinking !== undefined && thinking.type === model?.thinkingOff;
  const effort = fitEffort(isOff ? fitEffort(wanted, EFFORTS_WITHOUT_THINKING) : wanted, model?.efforts ?? EFFORTS);
  return {
    model: facts.wireName,
    max_tokens: maxTokens,
    stream: true,
    thinking,
    output_config: effort && { effort },
    tools: request.tools.length > 0 ? request.tools : undefined,
    system: request.system.length > 0 ? request.system : undefined,
    messages: fitHistory(request.messages, facts),
  };
}

/** A model that is not in the catalogue gets only what was asked for. */
function fitThinking(
  wish: Thinking | undefined,
  model: ClaudeModel | undefined,
  maxTokens: number,
  defaultBudget: number,
): JsonObject | undefined {
  if (model?.thinking === "adaptive") {
    if (wish?.type === "disabled" && model.thinkingOff) return { type: model.thinkingOff };
    // Without `display`, the remarks that recent models make between tool calls arrive empty.
    return { type: "adaptive", display: "summarized" };
  }
  if (!wish || wish.type === "disabled") return undefined;
  if (!model && wish.type === "adaptive") return { type: "adaptive" };
  const asked = Math.max(wish.type === "enabled" ? wish.budgetTokens : defaultBudget, MIN_THINKING_BUDGET);
  const budget = Math.min(asked, maxTokens - 1);
  return budget < MIN_THINKING_BUDGET ? undefined : { type: "enabled", budget_tokens: budget };
}

/** The history may have been written by another provider, or prepared for the model that a fallback replaces. */
function fitHistory(messages: Message[], facts: ModelFacts): Message[] {
  const fitted: Message[] = [];
  for (const message of messages) {
    if (message.role === "system" && !facts.acceptsSystemMessages) fitted.push({ ...message, role: "user" });
    else if (message.role === "assistant" && message.content.some(isUnsigned)) {
      const content = message.content.filter((block) => !isUnsigned(block));
      if (content.length > 0) fitted.push({ role: "assistant", content });
    } else fitted.push(message);
  }
  return fitted;
}

function isUnsigned(block: Block): boolean {
  return block.type === "thinking" && (!block.signature || isChatSignature(block.signature));
}
