import { type JsonObject, parseShallowJson, UserError } from "@rein/core";
import type * as z from "zod";
import { withFileLock } from "./file-lock.ts";
import { readTextFile, writeAtomic } from "./files.ts";

/** Changes the object in place, or returns its replacement. */
export type JsonChange<T = JsonObject> = (current: T) => unknown;

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

// Only a broken file pays for the parser that knows positions.
function locator(): typeof import("./json-location.ts") {
  return require("./json-location.ts");
}

function parseUnchecked(text: string, name: string): unknown {
  if (text.trim() === "") return {};
  try {
    return parseShallowJson(text);
  } catch (error) {
    if (error instanceof RangeError) throw new UserError(`${name} is ${error.message}. Flatten it.`);
    if (text.includes("\0")) throw new UserError(`${name} is not UTF-8 text. Save it as UTF-8.`);
    const { line, cause } = locator().locateSyntaxError(text);
    throw new UserError(
      `${name}, line ${line}: not valid JSON (${cause}). Fix it; JSON allows no comments or trailing commas.`,
    );
  }
}

/** Parses and validates JSON. Errors name `name`, the line and the key. Blank text is an empty object. */
export function parseJson<T>(text: string, name: string, schema: z.ZodType<T>): T {
  // Compiling a validator takes milliseconds, far longer than checking one file without it.
  const result = schema.safeParse(parseUnchecked(text, name), { jitless: true });
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const keys = issue?.path.filter((key) => typeof key !== "symbol") ?? [];
  const subject = keys.length > 0 ? `"${keys.join(".")}"` : "the content";
  throw new UserError(
    `${name}, line ${locator().locateKey(text, keys)}: ${subject} is wrong (${issue?.message}). Fix it.`,
  );
}

/** A validated JSON file, or undefined when it is missing. */
export function readJsonFile<T>(path: string, schema: z.ZodType<T>, maxBytes?: number): T | undefined {
  const text = readTextFile(path, maxBytes);
  return text === undefined ? undefined : parseJson(text, path, schema);
}

/** Changes a JSON object on disk under a lock. A missing file starts as `{}`; a broken one is left as it is. */
export function updateJsonFile<T = JsonObject>(path: string, change: JsonChange<T>): Promise<void> {
  return withFileLock(path, async () => {
    const text = readTextFile(path) ?? "";
    const current = parseUnchecked(text, path);
    if (!isJsonObject(current)) throw new UserError(`${path} must hold a JSON object. Fix or remove it.`);
    const returned = await change(current as T);
    const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
    writeAtomic(path, `${JSON.stringify(isJsonObject(returned) ? returned : current, null, indent)}\n`);
  });
}
