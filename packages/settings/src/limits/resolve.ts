import { UserError } from "@rein/core";
import type { Layer } from "../layers.ts";
import type { Paths } from "../paths.ts";
import { type LimitName, type Limits, limitTable } from "./index.ts";
import type { Limit } from "./limit.ts";

interface LimitInputs {
  layers: readonly Layer[];
  env: Record<string, string>;
  paths: Paths;
  warn: (message: string) => void;
}

export function isLimitName(name: string): name is LimitName {
  return Object.hasOwn(limitTable, name);
}

/** Returns `value` if the limit can take it. `subject` is how the user spelled the limit, and where. */
export function checkLimit(limit: Limit, value: unknown, subject: string): number {
  const { min = 0, max = Number.MAX_SAFE_INTEGER } = limit;
  const whole = !limit.fractional && Number.isInteger(limit.default);
  if (typeof value === "number" && value >= min && value <= max && (!whole || Number.isInteger(value))) return value;
  const range = limit.max === undefined ? `of at least ${min}` : `from ${min} to ${max}`;
  throw new UserError(
    `${subject} must be a ${whole ? "whole " : ""}number ${range}, not ${JSON.stringify(value)}. Change or remove it.`,
  );
}

/** From lowest to highest: defaults, settings, the environment, managed settings. */
export function resolveLimits({ layers, env, warn }: LimitInputs): {
  limits: Limits;
  limitSources: Record<LimitName, string>;
} {
  const rows = Object.entries(limitTable) as [LimitName, Limit][];
  const limits = {} as Limits;
  const limitSources = {} as Record<LimitName, string>;
  const set = (name: LimitName, value: number, source: string): void => {
    limits[name] = value;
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
  for (const layer of layers) if (layer.source === "managed") applyLayer(layer);
  return { limits, limitSources };
}
