import { UserError } from "@rein/core";
import { type LimitName, limitTable } from "./index.ts";
import type { Limit } from "./limit.ts";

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
