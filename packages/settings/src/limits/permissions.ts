import type { LimitGroup } from "./limit.ts";

export const permissionsLimits = {
  commandAnalysisMaxChars: {
    default: 10_000,
    min: 1,
    description: "Length above which a command is asked about instead of analysed.",
  },
} satisfies LimitGroup;
