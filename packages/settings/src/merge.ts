import type { JsonObject } from "@rein/core";
import { isJsonObject } from "./json.ts";
import type { Layer } from "./layers.ts";
import type { Settings } from "./schema/index.ts";

/** Values that make no sense mixed from several files. */
const REPLACED_WHOLE = /^(fallbackModel|statusLine|fileSuggestion|(extraKnownMarketplaces|providers)\..+)$/;

/** Merges layers from lowest to highest: objects key by key, lists as a union, and otherwise the highest wins. */
export function mergeLayers(layers: readonly Layer[]): Settings {
  const merged = layers.reduce<Settings>((result, layer) => mergeSettings(result, layer.values), {});
  const managedModels = layers.flatMap((layer) => (layer.source === "managed" && layer.values.availableModels) || []);
  return managedModels.length > 0 ? { ...merged, availableModels: managedModels } : merged;
}

export function mergeSettings(lower: Settings, higher: Settings): Settings {
  return mergeObjects(lower, higher, "") as Settings;
}

function mergeObjects(lower: JsonObject, higher: JsonObject, prefix: string): JsonObject {
  const merged = Object.entries(higher).map(([key, value]) => [key, mergeValues(lower[key], value, prefix + key)]);
  return { ...lower, ...Object.fromEntries(merged) };
}

function mergeValues(lower: unknown, higher: unknown, key: string): unknown {
  if (higher === undefined) return lower;
  if (REPLACED_WHOLE.test(key)) return higher;
  if (Array.isArray(lower) && Array.isArray(higher)) {
    return [...new Map([...lower, ...higher].map((item) => [JSON.stringify(item), item])).values()];
  }
  return isJsonObject(lower) && isJsonObject(higher) ? mergeObjects(lower, higher, `${key}.`) : higher;
}
