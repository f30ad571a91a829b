import type { LimitGroup } from "./limit.ts";

export const webLimits = {
  webFetchTimeoutMs: { default: 60_000, min: 1, description: "Time allowed for fetching one page." },
  webFetchCacheMs: { default: 900_000, description: "How long a fetched page is reused." },
} satisfies LimitGroup;
