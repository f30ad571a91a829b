import type { LimitGroup } from "./limit.ts";

export const permissionsLimits = {
  commandAnalysisMaxChars: {
    default: 10_000,
    min: 1,
    description: "Length above which a command runs unasked only under a bare Bash allow, the sandbox or bypass mode.",
  },
  commandCheckMaxEntries: {
    default: 200_000,
    min: 1,
    description: "Files looked at to check a command's glob or recursive read against rules, before asking instead.",
  },
  commandCheckTimeoutMs: {
    default: 5_000,
    min: 1,
    description: "Time for git or ripgrep to list the files that a command would show, before asking instead.",
  },
} satisfies LimitGroup;
