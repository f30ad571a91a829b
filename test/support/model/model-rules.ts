export interface ModelRules {
  thinkingTypes: string[];
  systemMessages: boolean;
  prefill: boolean;
  sampling: boolean;
  forcedToolChoice: boolean;
  maxOutputTokens: number;
}

/** A name that the server does not know, such as a gateway's, is held only to the rules that all models share. */
const UNKNOWN_MODEL: ModelRules = {
  thinkingTypes: ["adaptive", "enabled", "disabled", "between_tools"],
  systemMessages: true,
  prefill: false,
  sampling: true,
  forcedToolChoice: true,
  maxOutputTokens: Number.POSITIVE_INFINITY,
};

export function rulesFor(model: string): ModelRules {
  const [, family, major, minor = "0"] =
    /claude-(opus|sonnet|haiku|fable|mythos)-(\d)(?:-(\d)(?!\d))?/.exec(model) ?? [];
  if (!family) return UNKNOWN_MODEL;
  const version = Number(`${major}.${minor}`);
  const isFable = family === "fable" || family === "mythos";
  return {
    thinkingTypes: isFable ? ["adaptive"] : thinkingTypes(family, version),
    systemMessages: isFable || version >= (family === "opus" ? 4.8 : 5.5),
    prefill: version < 4.6,
    sampling: version < 4.7,
    forcedToolChoice: family === "haiku" || version < (isFable ? 5.1 : 5.5),
    maxOutputTokens: version < 4.6 ? 64_000 : 128_000,
  };
}

function thinkingTypes(family: string, version: number): string[] {
  if (version < 4.6) return ["enabled", "disabled"];
  if (version < 4.7) return ["adaptive", "enabled", "disabled"];
  if (version < 5.5 || family === "haiku") return ["adaptive", "disabled"];
  return family === "sonnet" && version === 5.5 ? ["adaptive", "between_tools"] : ["adaptive"];
}
