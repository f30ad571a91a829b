import type { JsonObject } from "@rein/core";
import { isJsonObject } from "@rein/settings";

/** Fills `${tool_input.file_path}` and the like, in every string of `value`, from the event's input. */
export function fillFromInput(value: unknown, input: JsonObject): unknown {
  if (Array.isArray(value)) return value.map((item) => fillFromInput(item, input));
  if (isJsonObject(value)) {
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, fillFromInput(item, input)]));
  }
  if (typeof value !== "string") return value;
  return value.replace(/\$\{([\w.]+)\}/g, (_written, path: string) => {
    const found = path.split(".").reduce<unknown>((at, key) => (isJsonObject(at) ? at[key] : undefined), input);
    return typeof found === "string" ? found : (JSON.stringify(found) ?? "");
  });
}
