import type { LimitGroup } from "./limit.ts";

export const mcpLimits = {
  mcpStartTimeoutMs: {
    default: 30_000,
    min: 1,
    env: "MCP_TIMEOUT",
    description: "Time allowed for a server to start.",
  },
  mcpToolTimeoutMs: {
    default: 100_000_000,
    min: 1,
    env: "MCP_TOOL_TIMEOUT",
    description: "Time allowed for one tool call.",
  },
  mcpOutputMaxTokens: {
    default: 25_000,
    min: 1,
    env: "MAX_MCP_OUTPUT_TOKENS",
    description: "Most tokens of one tool result.",
  },
} satisfies LimitGroup;
