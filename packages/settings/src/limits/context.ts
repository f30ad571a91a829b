import type { LimitGroup } from "./limit.ts";

export const contextLimits = {
  toolResultMaxChars: {
    default: 50_000,
    min: 1,
    description: "Size above which a tool result goes to disk and leaves a preview.",
  },
  toolResultPreviewChars: { default: 2000, description: "Size of that preview." },
  messageResultsMaxChars: { default: 200_000, min: 1, description: "Most characters of tool results in one message." },
  outputReserveTokens: { default: 20_000, description: "Most tokens of the window kept free for the reply." },
  autoCompactBufferTokens: {
    default: 13_000,
    description: "How far below the effective window auto-compaction starts.",
  },
  contextWarningTokens: { default: 20_000, description: "How long before auto-compaction the warning shows." },
  blockingBufferTokens: { default: 3000, description: "How far below the window requests stop." },
} satisfies LimitGroup;
