import type { LimitGroup } from "./limit.ts";

export const webLimits = {
  webFetchTimeoutMs: { default: 60_000, min: 1, description: "Time allowed for fetching one page." },
  webFetchCacheMs: { default: 900_000, description: "How long a fetched page is reused." },
  webFetchCachePages: { default: 8, description: "Most pages kept for reuse." },
  webFetchMaxBytes: { default: 5_242_880, min: 1, description: "Bytes at which a download is cut off." },
  webFetchMaxChars: { default: 100_000, min: 1, description: "Characters of a page that one WebFetch looks at." },
  webFetchMaxRedirects: { default: 10, description: "Most redirects followed within one host." },
  webAnswerMaxTokens: { default: 8000, min: 1, description: "Longest answer about a page or a search, in tokens." },
  webSearchMaxUses: { default: 8, min: 1, description: "Most searches in one WebSearch call." },
  webSearchMaxCalls: { default: 200, description: "Most WebSearch calls in one conversation." },
} satisfies LimitGroup;
