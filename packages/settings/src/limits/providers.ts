import type { LimitGroup } from "./limit.ts";

export const providersLimits = {
  apiTimeoutMs: { default: 600_000, min: 1, env: "API_TIMEOUT_MS", description: "Time allowed for one model request." },
  maxRetries: { default: 10, env: "CLAUDE_CODE_MAX_RETRIES", description: "Retries of a failed model request." },
} satisfies LimitGroup;
