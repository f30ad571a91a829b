import type { LimitGroup } from "./limit.ts";

export const agentsLimits = {
  stdinWaitMs: { default: 3000, description: "Wait for a silent standard input when the prompt is an argument." },
  maxConcurrentTools: {
    default: 10,
    min: 1,
    env: "CLAUDE_CODE_MAX_TOOL_USE_CONCURRENCY",
    description: "Read-only tool calls that run at once.",
  },
  maxFruitlessReplies: { default: 5, description: "Empty, cut-off or paused replies in a row before a turn fails." },
  maxConcurrentSubagents: {
    default: 20,
    min: 1,
    env: "CLAUDE_CODE_MAX_CONCURRENT_SUBAGENTS",
    description: "Subagents that run at once.",
  },
  agentRosterMaxChars: { default: 8000, description: "Budget for the list of agent types; names always stay." },
  subagentReportMaxChars: {
    default: 20_000,
    description: "Characters of a background subagent's report in its notice.",
  },
  structuredOutputRetries: {
    default: 5,
    env: "MAX_STRUCTURED_OUTPUT_RETRIES",
    description: "Further tries at an answer that fits `--json-schema`.",
  },
  maxSubagentDepth: {
    default: 3,
    env: "CLAUDE_CODE_MAX_SUBAGENT_SPAWN_DEPTH",
    description: "How deep subagents nest.",
  },
} satisfies LimitGroup;
