import { type CacheControl, type ModelInfo, UserError } from "@rein/core";
import { type Config, isSwitchedOn, type Limits } from "@rein/settings";

const SCALED = [
  "toolResultMaxChars",
  "messageResultsMaxChars",
  "outputReserveTokens",
  "autoCompactBufferTokens",
  "contextWarningTokens",
  "blockingBufferTokens",
  "clearTriggerTokens",
  "clearMinSavingTokens",
  "foldMinSavingTokens",
  "carriedPromptsTokens",
] as const;

/** The limits as they apply to one model's window, and the thresholds that follow from them. */
export interface Policy extends Limits {
  window: number;
  warnAt: number;
  compactAt: number;
  blockAt: number;
  autoCompact: boolean;
  /** Undefined when caching is off. */
  cache: CacheControl | undefined;
  cacheLifetimeMs: number;
}

export function policyFor({ limits, limitSources, env, settings }: Config, model: ModelInfo): Policy {
  const window = model.contextWindow;
  const workingWindow = Math.min(window, limits.autoCompactWindowTokens);
  const scale = Math.min(1, workingWindow / limits.smallWindowTokens);
  const scaled = { ...limits };
  for (const name of SCALED) scaled[name] = Math.ceil(limits[name] * scale);

  const effective = workingWindow - Math.min(model.maxOutputTokens, scaled.outputReserveTokens);
  const compactAt = Math.floor(
    Math.min(effective - scaled.autoCompactBufferTokens, (effective * limits.autoCompactPercent) / 100),
  );
  if (compactAt <= 0) {
    throw new UserError(
      `The limits outputReserveTokens and autoCompactBufferTokens leave no room in a window of ${workingWindow} tokens. Lower them.`,
    );
  }
  const hasBlockingLimit = limitSources.blockingLimitTokens !== "default";
  // Whoever says where compaction starts gets it there, and no earlier.
  const choseThreshold =
    limitSources.foldedStepsMaxTokens === "default" &&
    (limitSources.autoCompactPercent !== "default" ||
      limitSources.autoCompactWindowTokens !== "default" ||
      limitSources.autoCompactBufferTokens !== "default");
  const lastsAnHour = settings.promptCacheTtl === "1h";
  const cache: CacheControl = lastsAnHour ? { type: "ephemeral", ttl: "1h" } : { type: "ephemeral" };
  return {
    ...scaled,
    window,
    compactAt,
    foldedStepsMaxTokens: choseThreshold ? Infinity : limits.foldedStepsMaxTokens,
    warnAt: Math.max(0, compactAt - scaled.contextWarningTokens),
    blockAt: hasBlockingLimit ? limits.blockingLimitTokens : window - scaled.blockingBufferTokens,
    autoCompact: !readSwitch(env, "DISABLE_AUTO_COMPACT") && settings.autoCompactEnabled !== false,
    cache: readSwitch(env, "DISABLE_PROMPT_CACHING") ? undefined : cache,
    cacheLifetimeMs: (lastsAnHour ? 60 : 5) * 60_000,
  };
}

function readSwitch(env: Config["env"], name: string): boolean {
  const value = env[name]?.trim() ?? "";
  if (isSwitchedOn(value)) return true;
  if (/^(0|false|no|off|)$/i.test(value)) return false;
  throw new UserError(`${name} must be 1 or 0, not ${JSON.stringify(value)}. Change or remove it.`);
}
