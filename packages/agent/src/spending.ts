import type { Reply } from "@rein/core";

export interface ModelUsage {
  inputTokens: number;
  outputTokens: number;
  cacheReadInputTokens: number;
  cacheCreationInputTokens: number;
  webSearchRequests: number;
  costUSD: number;
  contextWindow: number;
  maxOutputTokens: number;
}

/** Running totals for the current conversation, its subagents and its side calls. */
export class Spending {
  byModel: Record<string, ModelUsage> = {};
  /** What `--max-budget-usd` counts: neither a resume nor `/clear` changes it. */
  thisRunUSD = 0;

  add({ model, costUSD, message: { usage } }: Reply): void {
    const before = this.byModel[model.id];
    this.byModel[model.id] = {
      inputTokens: (before?.inputTokens ?? 0) + usage.input_tokens,
      outputTokens: (before?.outputTokens ?? 0) + usage.output_tokens,
      cacheReadInputTokens: (before?.cacheReadInputTokens ?? 0) + usage.cache_read_input_tokens,
      cacheCreationInputTokens: (before?.cacheCreationInputTokens ?? 0) + usage.cache_creation_input_tokens,
      webSearchRequests: (before?.webSearchRequests ?? 0) + (usage.server_tool_use?.web_search_requests ?? 0),
      costUSD: (before?.costUSD ?? 0) + costUSD,
      contextWindow: model.contextWindow,
      maxOutputTokens: model.maxOutputTokens,
    };
    this.thisRunUSD += costUSD;
  }

  total(field: keyof ModelUsage): number {
    return Object.values(this.byModel).reduce((sum, usage) => sum + usage[field], 0);
  }

  /** The share of input tokens that were read from the cache. */
  get cacheHitRate(): number {
    const read = this.total("cacheReadInputTokens");
    return read && read / (read + this.total("inputTokens") + this.total("cacheCreationInputTokens"));
  }
}
