import { identifyClaude, UNKNOWN_MODEL } from "../catalogue.ts";
import type { ModelFacts, ProviderContext } from "../provider.ts";

export const LONG_WINDOW = 1_000_000;
export const REGIONAL_SURCHARGE = 1.1;

export interface Platform {
  /** The platform's id for one of the Anthropic API's. */
  wireName?(id: string): string;
  /** What its prices are multiplied by. */
  surcharge?(wireName: string): number;
  webSearch: boolean;
}

export function describeClaude(name: string, { config }: ProviderContext, platform: Platform): ModelFacts {
  const { limits, settings } = config;
  const id = name.replace(/\[1m\]$/i, "");
  const known = identifyClaude(id);
  const wireName =
    settings.modelOverrides?.[id] ?? (known && id.startsWith("claude-") ? platform.wireName?.(id) : id) ?? id;
  const surcharge = platform.surcharge?.(wireName) ?? 1;
  const [input = 0, output = 0, cacheRead = 0] = (known?.model ?? UNKNOWN_MODEL).prices.map((each) => each * surcharge);
  const usualWindow = known?.model.contextWindow ?? (limits.modelContextWindow || UNKNOWN_MODEL.contextWindow);
  const contextWindow = id === name ? usualWindow : LONG_WINDOW;
  return {
    wireName,
    displayName: known?.displayName ?? id,
    contextWindow,
    maxOutputTokens: known
      ? Math.min(limits.maxOutputTokens || limits.claudeOutputTokens, known.model.outputCap)
      : limits.maxOutputTokens || Math.min(limits.otherOutputTokens, Math.ceil(contextWindow / 4)),
    prices: { input, output, cacheRead, cacheWrite: input * 1.25 },
    longPrompt: known?.model.longPrompt,
    bindsThinking: known?.model.bindsThinking ?? false,
    acceptsSystemMessages: known?.model.acceptsSystemMessages ?? false,
    acceptsImages: true,
    supportsWebSearch: platform.webSearch,
  };
}
