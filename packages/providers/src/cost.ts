import { inputTokens } from "@rein/core";
import { WEB_SEARCH_USD } from "./catalogue.ts";
import type { BilledUsage, ModelFacts } from "./provider.ts";

export function costOf(usage: BilledUsage, { prices, longPrompt }: ModelFacts): number {
  if (usage.cost !== undefined) return usage.cost;
  const writtenForAnHour = usage.cache_creation?.ephemeral_1h_input_tokens ?? 0;
  const perMillion =
    usage.input_tokens * prices.input +
    usage.output_tokens * prices.output +
    usage.cache_read_input_tokens * prices.cacheRead +
    (usage.cache_creation_input_tokens - writtenForAnHour) * prices.cacheWrite +
    writtenForAnHour * prices.input * 2;
  const factor = longPrompt && inputTokens(usage) > longPrompt.tokens ? longPrompt.factor : 1;
  return (perMillion * factor) / 1e6 + (usage.server_tool_use?.web_search_requests ?? 0) * WEB_SEARCH_USD;
}
