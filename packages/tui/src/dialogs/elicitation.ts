import type { Elicitation, ElicitationAnswer } from "@rein/agent/options";
import type { JsonObject } from "@rein/core";
import * as z from "zod";
import { revealed } from "../text/layout.ts";
import type { Panel } from "./panel.ts";
import { askText, choose, chooseSeveral, type Option, paragraph } from "./prompts.ts";
import type { Exchange } from "./queue.ts";

const titled = z.array(z.object({ const: z.string(), title: z.string().optional() })).optional();
const enumeration = z.object({
  enum: z.array(z.string()).optional(),
  enumNames: z.array(z.string()).optional(),
  oneOf: titled,
  anyOf: titled,
});
const fieldSchema = enumeration.extend({
  type: z.string().optional(),
  title: z.string().optional(),
  description: z.string().optional(),
  default: z.unknown().optional(),
  minimum: z.number().optional(),
  maximum: z.number().optional(),
  items: enumeration.optional(),
});
const formSchema = z.object({
  properties: z.record(z.string(), fieldSchema).default({}),
  required: z.array(z.string()).default([]),
});
type Field = z.infer<typeof fieldSchema>;

/** Undefined when the person cancels; a field that they skip has no `value`. */
type Filled = { value?: unknown } | undefined;

export async function askElicitation(exchange: Exchange, request: Elicitation): Promise<ElicitationAnswer> {
  const { properties, required } = formSchema.parse(request.requestedSchema ?? {});
  // On a line of its own in the scrollback, where the terminal can link it and copy it whole.
  if (request.url) exchange.stage.print([revealed(request.url)]);
  const action = await choose<"accept" | "decline">(exchange, {
    title: `The MCP server ${request.server} asks`,
    body: paragraph(request.message),
    options: [
      { label: request.url ? "I will open the address above" : "Answer", value: "accept" },
      { label: "Decline", value: "decline" },
    ],
  });
  if (action !== "accept" || request.url) return { action: action ?? "cancel" };

  const content: JsonObject = {};
  for (const [name, field] of Object.entries(properties)) {
    const isRequired = required.includes(name);
    const title = `${field.title ?? name}${isRequired ? "" : " (optional)"}`;
    const panel = { title, body: field.description ? paragraph(field.description) : undefined };
    const filled = await fill(exchange, field, panel, isRequired);
    if (!filled) return { action: "cancel" };
    if (filled.value !== undefined) content[name] = filled.value;
  }
  return { action, content };
}

function optionsOf(field: Field): Option<Filled>[] {
  const option = (label: string, value: unknown): Option<Filled> => ({ label, value: { value } });
  if (field.type === "boolean") return [option("Yes", true), option("No", false)];
  const { enum: values = [], enumNames, oneOf, anyOf } = field.items ?? field;
  return (
    (oneOf ?? anyOf)?.map((one) => option(one.title ?? one.const, one.const)) ??
    values.map((value, index) => option(enumNames?.[index] ?? value, value))
  );
}

async function fill(exchange: Exchange, field: Field, panel: Panel, isRequired: boolean): Promise<Filled> {
  const listed = optionsOf(field);
  if (listed.length === 0) return fillText(exchange, field, panel, isRequired);
  const options = isRequired ? listed : [...listed, { label: "Skip", value: {} }];
  if (field.type === "array") {
    const chosen = await chooseSeveral(exchange, { ...panel, options });
    const values = chosen?.flatMap((one) => one?.value ?? []);
    return values && { value: values.length > 0 ? values : undefined };
  }
  return choose(exchange, {
    ...panel,
    options,
    selected: listed.findIndex((one) => one.value?.value === field.default),
  });
}

async function fillText(exchange: Exchange, field: Field, panel: Panel, isRequired: boolean): Promise<Filled> {
  const { type, minimum = -Infinity, maximum = Infinity } = field;
  const numeric = (type === "integer" ? z.int() : z.number()).min(minimum).max(maximum);
  let { body } = panel;
  while (true) {
    const text = await askText(exchange, { ...panel, body, placeholder: `${field.default ?? ""}` });
    if (text === undefined) return undefined;
    if (!text && (field.default !== undefined || !isRequired)) return { value: field.default };
    if (text && type !== "number" && type !== "integer") return { value: text };
    const parsed = numeric.safeParse(Number(text));
    if (text && parsed.success) return { value: parsed.data };
    body = paragraph(text ? (parsed.error?.issues[0]?.message ?? "") : "This one needs an answer.");
  }
}
