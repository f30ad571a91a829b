import type { LimitGroup } from "./limit.ts";

export const shellLimits = {
  bashDefaultTimeoutMs: {
    default: 120_000,
    min: 1,
    env: "BASH_DEFAULT_TIMEOUT_MS",
    description: "Time allowed for a command that names no timeout.",
  },
  bashMaxTimeoutMs: {
    default: 600_000,
    min: 1,
    env: "BASH_MAX_TIMEOUT_MS",
    description: "Longest timeout that a command can ask for.",
  },
  bashOutputMaxChars: {
    default: 30_000,
    min: 1,
    env: "BASH_MAX_OUTPUT_LENGTH",
    setting: "bashOutputMaxChars",
    description: "Characters of a command's output that the model gets.",
  },
} satisfies LimitGroup;
