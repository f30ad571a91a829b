import type { Effort } from "@rein/core";

export const ALIASES = {
  opus: "claude-opus-5-6",
  sonnet: "claude-sonnet-5-6",
  haiku: "claude-haiku-5-5",
  fable: "claude-fable-5-2",
} as const;
export type Alias = keyof typeof ALIASES;

export interface ClaudeModel {
  /** US dollars per million tokens: input, output, cache read. */
  prices: readonly [number, number, number];
  longPrompt?: { tokens: number; factor: number };
  contextWindow: number;
  outputCap: number;
  thinking: "adaptive" | "budget";
  /** The thinking type that turns it off, where there is one. */
  thinkingOff?: "disabled" | "between_tools";
  efforts: readonly Effort[];
  bindsThinking: boolean;
  acceptsSystemMessages: boolean;
  /** The date that ends an older model's full id. */
  snapshot?: string;
}

type Generation = Omit<ClaudeModel, "prices">;

const LATEST: Generation = {
  contextWindow: 1_000_000,
  outputCap: 128_000,
  thinking: "adaptive",
  efforts: ["low", "medium", "high", "xhigh", "max"],
  bindsThinking: true,
  acceptsSystemMessages: true,
};
const V5: Generation = { ...LATEST, bindsThinking: false, thinkingOff: "disabled" };
const V4_7: Generation = { ...V5, acceptsSystemMessages: false };
const V4_6: Generation = { ...V4_7, efforts: ["low", "medium", "high", "max"] };
const V4_5: Generation = { ...V4_7, contextWindow: 200_000, outputCap: 64_000, thinking: "budget", efforts: [] };

const OPUS: ClaudeModel = { ...LATEST, prices: [4, 20, 0.2] };

export const CLAUDE_MODELS: Readonly<Record<string, ClaudeModel>> = {
  "claude-opus-5-6": OPUS,
  "claude-sonnet-5-6": { ...LATEST, prices: [2, 10, 0.1] },
  "claude-fable-5-2": { ...LATEST, prices: [8, 40, 0.2] },
  "claude-haiku-5-5": {
    ...LATEST,
    prices: [0.1, 0.5, 0.01],
    longPrompt: { tokens: 100_000, factor: 5 },
    thinkingOff: "disabled",
  },
  "claude-opus-5-5": OPUS,
  "claude-sonnet-5-5": { ...LATEST, prices: [2, 10, 0.1], thinkingOff: "between_tools" },
  "claude-fable-5-1": { ...LATEST, prices: [10, 50, 0.25] },
  "claude-fable-5": { ...LATEST, prices: [10, 50, 1], bindsThinking: false },
  "claude-opus-5": { ...V5, prices: [5, 25, 0.5] },
  "claude-sonnet-5": { ...V4_7, prices: [2, 10, 0.2] },
  "claude-opus-4-8": { ...V5, prices: [5, 25, 0.5] },
  "claude-opus-4-7": { ...V4_7, prices: [5, 25, 0.5] },
  "claude-opus-4-6": { ...V4_6, prices: [5, 25, 0.5] },
  "claude-sonnet-4-6": { ...V4_6, prices: [3, 15, 0.3] },
  "claude-opus-4-5": { ...V4_5, prices: [5, 25, 0.5], snapshot: "20251101" },
  "claude-sonnet-4-5": { ...V4_5, prices: [3, 15, 0.3], snapshot: "20250929" },
  "claude-haiku-4-5": { ...V4_5, prices: [1, 5, 0.1], snapshot: "20251001" },
};

/** Priced like the default model, so that a budget still ends a run. */
export const UNKNOWN_MODEL = { prices: OPUS.prices, contextWindow: 200_000 };

export const WEB_SEARCH_USD = 0.01;

export function isAlias(name: string): name is Alias {
  return Object.hasOwn(ALIASES, name);
}

/** Finds the model in any provider's id. One that is newer than the catalogue is taken for its family's latest. */
export function identifyClaude(id: string): { id: string; displayName: string; model: ClaudeModel } | undefined {
  const match = /claude-(opus|sonnet|haiku|fable|mythos)-(\d{1,2})(?!\d)(?:[-.](\d{1,2})(?!\d))?/.exec(id);
  if (!match) return undefined;
  const [, family = "", major, minor] = match;
  const version = minor ? `${major}-${minor}` : major;
  const kin = isAlias(family) ? family : "fable";
  const model =
    CLAUDE_MODELS[`claude-${kin}-${version}`] ?? (Number(major) >= 5 ? CLAUDE_MODELS[ALIASES[kin]] : undefined);
  const displayName = `${family.charAt(0).toUpperCase()}${family.slice(1)} ${version?.replace("-", ".")}`;
  return model && { id: `claude-${family}-${version}`, displayName, model };
}
