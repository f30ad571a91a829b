import type { LimitGroup } from "./limit.ts";

export const terminalLimits = {
  statusLineDebounceMs: { default: 300, description: "Pause before the status line command runs again." },
} satisfies LimitGroup;
