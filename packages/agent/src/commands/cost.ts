import { formatCount } from "@rein/core";
import type { Command } from "../feature.ts";

export const cost: Command = {
  name: "cost",
  aliases: ["usage", "stats"],
  description: "Show the tokens and money spent on this conversation",
  run(_args, { agent }) {
    const { spending } = agent.runtime;
    const lines = Object.entries(spending.byModel).map(
      ([id, usage]) =>
        `${id}: $${usage.costUSD.toFixed(4)} for ${formatCount(usage.inputTokens)} in, ${formatCount(usage.outputTokens)} out, ` +
        `${formatCount(usage.cacheReadInputTokens)} read from the cache and ${formatCount(usage.cacheCreationInputTokens)} written to it`,
    );
    const total = `Total: $${spending.total("costUSD").toFixed(4)}, with ${Math.round(spending.cacheHitRate * 100)}% cache hits`;
    return { text: [total, ...lines].join("\n") };
  },
};
