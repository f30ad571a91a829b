import { LONGEST_TIMER_MS } from "@rein/core";
import type { Config } from "../config.ts";
import type { Layer } from "../layers.ts";
import type { Paths } from "../paths.ts";
import { checkLimit, isLimitName } from "./check.ts";
import { type LimitName, type Limits, limitTable } from "./index.ts";
import type { Limit } from "./limit.ts";

interface LimitInputs {
  layers: readonly Layer[];
  env: Record<string, string>;
  paths: Paths;
  warn: (message: string) => void;
}

function organisation(): typeof import("./organisation.ts") {
  return require("./organisation.ts");
}

/** Fetches the managed `limitsUrl`, if there is one, for later runs. Never throws: a failure resolves to a warning. */
export async function updateOrganisationLimits(
  config: Config,
  maxAgeMs: number = config.limits.organisationLimitsMaxAgeMs,
): Promise<string | undefined> {
  const url = config.settings.limitsUrl;
  return url && organisation().fetchLimits(config, url, maxAgeMs);
}

/** From lowest to highest: defaults, settings, the environment, the organisation's URL, managed settings. */
export function resolveLimits({ layers, env, paths, warn }: LimitInputs): {
  limits: Limits;
  limitSources: Record<LimitName, string>;
} {
  const rows = Object.entries(limitTable) as [LimitName, Limit][];
  const limits = {} as Limits;
  const limitSources = {} as Record<LimitName, string>;
  const set = (name: LimitName, value: number, source: string): void => {
    limits[name] = name.endsWith("Ms") ? Math.min(value, LONGEST_TIMER_MS) : value;
    limitSources[name] = source;
  };
  const applyLayer = ({ path, values }: Pick<Layer, "path" | "values">): void => {
    for (const [name, limit] of rows) {
      const value = limit.setting && values[limit.setting];
      if (value !== undefined) set(name, checkLimit(limit, value, `"${limit.setting}" in ${path}`), path);
    }
    for (const [name, value] of Object.entries(values.limits ?? {})) {
      if (isLimitName(name)) set(name, checkLimit(limitTable[name], value, `"limits.${name}" in ${path}`), path);
      else warn(`${path} sets "limits.${name}", which is not a limit. Run \`rein limits\` for the names.`);
    }
  };

  for (const [name, limit] of rows) set(name, limit.default, "default");
  for (const layer of layers) if (layer.source !== "managed") applyLayer(layer);
  for (const [name, limit] of rows) {
    const text = limit.env && env[limit.env]?.trim();
    if (!limit.env || !text) continue;
    set(name, checkLimit(limit, /^-?\d+(\.\d+)?$/.test(text) ? Number(text) : text, limit.env), limit.env);
  }
  const url = layers.findLast((layer) => layer.values.limitsUrl)?.values.limitsUrl;
  if (url) applyLayer({ path: url, values: { limits: organisation().cachedLimits(paths, url, warn) } });
  for (const layer of layers) if (layer.source === "managed") applyLayer(layer);
  return { limits, limitSources };
}
