import type { LimitGroup } from "./limit.ts";

export const inputLimits = {
  stdinMaxBytes: { default: 10_485_760, min: 1, description: "Largest prompt read from standard input." },
} satisfies LimitGroup;
