import { parseShallowJson, UserError } from "@rein/core";
import * as z from "zod";

export const jsonObject = z.record(z.string(), z.unknown());

const base64 = <Type extends z.ZodType<string>>(mediaType: Type) =>
  z.object({ type: z.literal("base64"), media_type: mediaType, data: z.string() });

const block = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({
    type: z.literal("image"),
    source: base64(z.enum(["image/png", "image/jpeg", "image/gif", "image/webp"])),
  }),
  z.object({ type: z.literal("document"), source: base64(z.literal("application/pdf")) }),
]);

const userMessage = z.object({
  type: z.literal("user"),
  message: z.object({
    content: z.preprocess(
      (content) => (typeof content === "string" ? [{ type: "text", text: content }] : content),
      z.array(block),
    ),
  }),
  uuid: z.string().nullish(),
  priority: z.enum(["now", "next", "later"]).nullish(),
  shouldQuery: z.boolean().nullish(),
  client_composed: z.boolean().nullish(),
});

const controlRequest = z.object({
  type: z.literal("control_request"),
  request_id: z.string(),
  request: z.looseObject({ subtype: z.string().catch("") }).catch({ subtype: "" }),
});

const controlResponse = z.object({
  type: z.literal("control_response"),
  response: z.object({
    request_id: z.string(),
    subtype: z.string(),
    response: z.unknown().optional(),
    error: z.unknown().optional(),
  }),
});

const input = z.discriminatedUnion("type", [
  userMessage,
  controlRequest,
  controlResponse,
  z.object({ type: z.enum(["keep_alive", "control_cancel_request"]) }),
]);

export type Input = z.infer<typeof input>;
export type UserMessage = z.infer<typeof userMessage>;
export type ControlRequest = z.infer<typeof controlRequest>;
export type ControlResponse = z.infer<typeof controlResponse>["response"];

export function parseInput(line: string): Input {
  return parse(input, parseShallowJson(line));
}

/** Validates what a client sent, and throws one line that names the field. */
export function parse<Value>(schema: z.ZodType<Value>, value: unknown): Value {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw new UserError([z.core.toDotPath(issue?.path ?? []), issue?.message].filter(Boolean).join(": "));
}
