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
  backgroundDefaultTimeoutMs: {
    default: 1_800_000,
    min: 1,
    description: "Time allowed for a background command that names no timeout.",
  },
  backgroundMaxTimeoutMs: {
    default: 7_200_000,
    min: 1,
    description: "Longest timeout that a background command can ask for.",
  },
  backgroundReportChars: {
    default: 2000,
    min: 1,
    description: "Characters of its last output that the model gets when a background command ends.",
  },
  bashOutputMaxChars: {
    default: 30_000,
    min: 1,
    max: 150_000,
    env: "BASH_MAX_OUTPUT_LENGTH",
    setting: "bashOutputMaxChars",
    description: "Characters of a command's output that the model gets.",
  },
  bashPreviewChars: {
    default: 10_000,
    min: 1,
    max: 150_000,
    description: "Characters that the model gets of a failed command's output, or of output that is too long.",
  },
  bashSavedOutputMaxBytes: {
    default: 64 * 1024 * 1024,
    min: 1,
    description: "Bytes of one command's output that are saved to a file.",
  },
  bashOutputKillBytes: {
    default: 5_000_000_000,
    min: 1,
    description: "Bytes of output after which a command is killed.",
  },
  bashKillGraceMs: {
    default: 500,
    description: "Time between SIGTERM and SIGKILL when a command is stopped.",
  },
  shellSnapshotTimeoutMs: {
    default: 10_000,
    min: 1,
    description: "Time allowed for the shell's startup files.",
  },
} satisfies LimitGroup;
