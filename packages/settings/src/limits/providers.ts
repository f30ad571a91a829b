import type { LimitGroup } from "./limit.ts";

export const providersLimits = {
  apiTimeoutMs: { default: 600_000, min: 1, env: "API_TIMEOUT_MS", description: "Wait for a model's reply to begin." },
  streamIdleTimeoutMs: {
    default: 300_000,
    min: 1,
    env: "CLAUDE_STREAM_IDLE_TIMEOUT_MS",
    description: "Silence in the middle of a reply after which the request is sent again.",
  },
  maxRetries: { default: 10, env: "CLAUDE_CODE_MAX_RETRIES", description: "Retries of a failed model request." },
  retryDelayMs: { default: 500, description: "Wait before the first retry. It doubles with each one." },
  maxRetryDelayMs: { default: 32_000, description: "Longest wait between retries, unless the server asks for more." },
  maxRetryAfterMs: { default: 300_000, description: "Longest wait that a server can ask for. Above it, rein stops." },
  failuresBeforeFallback: {
    default: 3,
    min: 1,
    description: "Failed attempts before the next fallback model is used.",
  },
  maxOutputTokens: {
    default: 0,
    env: "CLAUDE_CODE_MAX_OUTPUT_TOKENS",
    description: "Tokens in one reply, thinking included. 0 leaves it to the two defaults below.",
  },
  claudeOutputTokens: {
    default: 64_000,
    min: 1,
    description: "Default tokens in one reply from a known Claude model.",
  },
  otherOutputTokens: { default: 32_000, min: 1, description: "Default tokens in one reply from any other model." },
  replyMaxChars: {
    default: 16_000_000,
    min: 1,
    description: "Characters in one reply, for a server that never stops.",
  },
  thinkingBudgetTokens: { default: 16_000, min: 1024, description: "Thinking on models that need a fixed budget." },
  modelContextWindow: {
    default: 0,
    env: "REIN_CONTEXT_WINDOW",
    description: "Context window of a model that is not in the catalogue. 0 asks the server.",
  },
  assumedLocalWindow: { default: 32_768, min: 1, description: "Context window of a local server that reports none." },
  assumedRemoteWindow: { default: 128_000, min: 1, description: "Context window of a hosted model that reports none." },
  modelLookupTimeoutMs: { default: 10_000, min: 1, description: "Wait for a server's list of models or its settings." },
  apiKeyHelperTtlMs: {
    default: 300_000,
    env: "CLAUDE_CODE_API_KEY_HELPER_TTL_MS",
    description: "How long the key from `apiKeyHelper` is reused.",
  },
  apiKeyHelperTimeoutMs: { default: 120_000, min: 1, description: "Time allowed for `apiKeyHelper`." },
} satisfies LimitGroup;
