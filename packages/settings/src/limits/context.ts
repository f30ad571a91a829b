import type { LimitGroup } from "./limit.ts";

export const contextLimits = {
  toolResultMaxChars: {
    default: 50_000,
    min: 1,
    description: "Size above which a tool result goes to disk and leaves a preview.",
  },
  toolResultPreviewChars: { default: 2000, min: 1, description: "Size of that preview." },
  messageResultsMaxChars: { default: 200_000, min: 1, description: "Most characters of tool results in one message." },

  outputReserveTokens: { default: 20_000, description: "Most tokens of the window kept free for the reply." },
  autoCompactBufferTokens: {
    default: 13_000,
    description: "How far below the effective window auto-compaction starts.",
  },
  autoCompactPercent: {
    default: 100,
    min: 1,
    max: 100,
    fractional: true,
    env: "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE",
    description: "Share of the effective window at which auto-compaction starts, if that is earlier.",
  },
  autoCompactWindowTokens: {
    default: 10_000_000,
    min: 1000,
    env: "CLAUDE_CODE_AUTO_COMPACT_WINDOW",
    setting: "autoCompactWindow",
    description: "Window to compact within, if the model's is larger.",
  },
  contextWarningTokens: { default: 20_000, description: "How long before auto-compaction the warning shows." },
  blockingBufferTokens: { default: 3000, description: "How far below the window requests stop." },
  blockingLimitTokens: {
    default: 10_000_000,
    min: 1,
    env: "CLAUDE_CODE_BLOCKING_LIMIT_OVERRIDE",
    description: "Size at which requests stop. Once set, it replaces `blockingBufferTokens`.",
  },
  smallWindowTokens: {
    default: 100_000,
    min: 1,
    description: "In a smaller window, the context's buffers, caps and budgets shrink in proportion.",
  },

  clearTriggerTokens: { default: 40_000, description: "Tokens of tool results above which old ones are cleared." },
  clearMinSavingTokens: { default: 20_000, description: "What a clearing must save." },
  clearKeepResults: { default: 3, description: "How many of the newest results always stay." },
  clearSmallResultTokens: {
    default: 600,
    description: "Results below this size stay, if clearing the larger ones saves enough.",
  },
  clearPaybackRounds: {
    default: 20,
    description: "Rounds in which a clearing must repay its cache rewrite, or the rounds so far if those are more.",
  },
  foldMinSavingTokens: { default: 4000, description: "What folding cleared rounds into a list of steps must save." },
  foldedStepsMaxTokens: {
    default: 40_000,
    description: "Size of the folded steps above which auto-compaction starts, even with room in the window.",
  },

  carriedPromptsTokens: { default: 20_000, description: "Budget for your own messages, kept through a compaction." },
  summaryTrimPercent: {
    default: 20,
    min: 1,
    max: 100,
    description: "Least share of the rounds to drop from a summary request that is too long.",
  },
  summaryAttempts: { default: 8, min: 1, description: "Most requests for one summary." },
  maxFutileCompactions: {
    default: 3,
    min: 1,
    description: "Auto-compactions in a row that may fail, or free too little, before rein stops trying.",
  },
} satisfies LimitGroup;
