import { type JsonObject, type Tool, ToolError } from "@rein/core";
import * as z from "zod";

/** Says nothing about what a call does, and models add it to any tool. */
const HARMLESS_PARAMETER = "description";

/**
 * A tool's input, forgiving the slips whose meaning is plain: a null or an empty string for a field that is left out,
 * and a number, a boolean or a list sent as JSON in a string.
 */
export function parseInput(tool: Tool, raw: JsonObject): JsonObject {
  let parsed = tool.input.safeParse(raw);
  const mended = parsed.success ? raw : structuredClone(raw);
  while (!parsed.success) {
    const changed = parsed.error.issues.filter((issue) => mend(mended, issue));
    if (changed.length === 0) throw new ToolError(`Invalid input for ${tool.name}:\n${z.prettifyError(parsed.error)}`);
    parsed = tool.input.safeParse(mended);
  }
  return parsed.data;
}

/** Dropping a parameter such as `cwd` or `dry_run` would run something other than what the model meant. */
export function refuseUnknownParameters({ name, input }: Tool, raw: JsonObject): void {
  if (!(input instanceof z.ZodObject) || input.def.catchall) return;
  const known = Object.keys(input.shape);
  const unknown = Object.keys(raw).filter(
    (key) => !known.includes(key) && key !== HARMLESS_PARAMETER && !isLeftOut(raw[key]),
  );
  if (unknown.length === 0) return;
  throw new ToolError(
    `Invalid input for ${name}: it has no ${unknown.join(" or ")}. It takes ${known.join(", ") || "nothing"}.`,
  );
}

function isLeftOut(value: unknown): boolean {
  return value === null || value === "";
}

/** Changes the field that `issue` is about, and says whether it could. */
function mend(input: JsonObject, issue: z.core.$ZodIssue): boolean {
  const holder = issue.path.slice(0, -1).reduce<JsonObject | undefined>(childOf, input);
  const key = String(issue.path.at(-1));
  const value = holder?.[key];
  if (!holder || value === undefined) return false;
  if (isLeftOut(value)) return delete holder[key];
  if (typeof value !== "string" || issue.code !== "invalid_type") return false;
  try {
    holder[key] = JSON.parse(value);
    return true;
  } catch {
    return false;
  }
}

function childOf(holder: JsonObject | undefined, key: PropertyKey): JsonObject | undefined {
  return holder?.[String(key)] as JsonObject | undefined;
}
