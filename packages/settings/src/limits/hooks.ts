import type { LimitGroup } from "./limit.ts";

export const hooksLimits = {
  hookTimeoutMs: { default: 600_000, min: 1, description: "Time allowed for a hook that names no timeout." },
  quickHookTimeoutMs: { default: 30_000, min: 1, description: "The same for prompt handlers and UserPromptSubmit." },
  agentHookTimeoutMs: { default: 60_000, min: 1, description: "The same for agent handlers; the most for SessionEnd." },
  sessionEndHookTimeoutMs: {
    default: 1500,
    min: 1,
    env: "CLAUDE_CODE_SESSIONEND_HOOKS_TIMEOUT_MS",
    description: "Time allowed for a SessionEnd hook that names no timeout.",
  },
  agentHookMaxTurns: { default: 50, min: 1, description: "Rounds of tool calls for an agent handler." },
  hookPipeWaitMs: { default: 1000, description: "Wait for the output of a child that a hook left running." },
  hookOutputMaxBytes: { default: 33_554_432, min: 1, description: "Bytes read from each of a hook's outputs." },
  hookOutputMaxChars: { default: 10_000, min: 1, description: "Characters of a hook's output that the model gets." },
  stopHookBlockCap: {
    default: 8,
    env: "CLAUDE_CODE_STOP_HOOK_BLOCK_CAP",
    description: "Times in a row that Stop hooks can continue a turn; 0 is no cap.",
  },
} satisfies LimitGroup;
