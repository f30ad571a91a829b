import type { LimitGroup } from "./limit.ts";

export const inputLimits = {
  stdinMaxBytes: { default: 10_485_760, min: 1, description: "Largest prompt read from standard input." },
  clientMessageMaxBytes: {
    default: 67_108_864,
    min: 1,
    description: "Largest line of stream-json input.",
  },
  streamLineMaxBytes: {
    default: 1_000_000,
    description: "`tool_use_result` is left out of a stream-json line that it would take past this size.",
  },
} satisfies LimitGroup;
