import type { LimitGroup } from "./limit.ts";

export const hooksLimits = {
  hookTimeoutMs: { default: 600_000, min: 1, description: "Time allowed for a hook that names no timeout." },
  hookOutputMaxChars: { default: 10_000, min: 1, description: "Characters of a hook's output that the model gets." },
  stopHookBlockCap: {
    default: 8,
    env: "CLAUDE_CODE_STOP_HOOK_BLOCK_CAP",
    description: "Times in a row that Stop hooks can continue a turn; 0 is no cap.",
  },
} satisfies LimitGroup;
