import { isJsonObject } from "@rein/settings";
import * as z from "zod";

/** The dotted names of the keys in `value` that `schema` lets through without knowing them. */
export function unknownKeys(value: unknown, schema: z.core.$ZodType): string[] {
  if (schema instanceof z.ZodOptional) return unknownKeys(value, schema.unwrap());
  if (!(schema instanceof z.ZodObject) || !isJsonObject(value)) return [];
  return Object.entries(value).flatMap(([key, inner]) =>
    Object.hasOwn(schema.shape, key) ? unknownKeys(inner, schema.shape[key]).map((name) => `${key}.${name}`) : [key],
  );
}
