import type { LimitGroup } from "./limit.ts";

export const filesLimits = {
  readMaxBytes: { default: 262_144, min: 1, description: "Largest file that Read takes whole, in bytes." },
  readMaxTokens: {
    default: 25_000,
    min: 1,
    env: "CLAUDE_CODE_FILE_READ_MAX_OUTPUT_TOKENS",
    description: "Most tokens that one Read returns.",
  },
  readDefaultLines: { default: 2000, min: 1, description: "Lines that Read returns when no limit is given." },
  readMaxLineChars: { default: 2000, min: 1, description: "Characters after which Read cuts a line." },
  globMaxFiles: { default: 100, min: 1, description: "Most files that Glob lists." },
  grepDefaultResults: { default: 250, min: 1, description: "Results that Grep returns when no limit is given." },
  searchTimeoutMs: { default: 20_000, min: 1, description: "Time allowed for one Glob or Grep." },
} satisfies LimitGroup;
