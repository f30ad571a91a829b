import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import {
  type JsonObject,
  lazy,
  mcpToolPrefix,
  oneLine,
  safeName,
  type Tool,
  ToolError,
  textBlock,
  textOf,
  truncate,
} from "@rein/core";
import { isJsonObject } from "@rein/settings";
import * as z from "zod";
import type { Listed } from "./client.ts";
import type { Connection } from "./connection.ts";
import { CHARS_PER_TOKEN, convertContent, renderOutput } from "./content.ts";
import type { ContentServices } from "./services.ts";

/** A server's tool. It is deferred: a conversation's offer decides which ones enter its requests. */
export interface ServerTool extends Tool {
  jsonSchema: JsonObject;
  alwaysLoad: boolean;
}

/** The server checks the arguments against its own schema. */
export const anyInput = lazy(() => z.looseObject({}));
const TITLE_CHARS = 200;
const JSON_TYPES = new Set(["object", "array", "string", "number", "integer", "boolean", "null"]);

export function callServerTool(
  connection: Connection,
  name: string,
  input: JsonObject,
  signal: AbortSignal,
  progress: (text: string) => void,
): Promise<CallToolResult> {
  return connection.use(signal, async (client, options) => {
    const result = await client.callTool({ name, arguments: input }, undefined, {
      ...options,
      onprogress: (step) => progress(`${step.message ?? [step.progress, step.total ?? []].flat().join(" of ")}\n`),
    });
    // A call that adds tools announces them before it answers, and the next request should know them.
    await connection.listed();
    const { content, structuredContent } = result as CallToolResult;
    const spelledOut = structuredContent && !content.some((block) => block.type === "text");
    return { ...result, content: spelledOut ? [...content, textBlock(JSON.stringify(structuredContent))] : content };
  });
}

export function serverTools(connection: Connection, services: ContentServices): ServerTool[] {
  const names = new Set<string>();
  // A name that needed no change keeps it, whatever the order of the list.
  const exact = new Set(connection.tools.map(({ name }) => name));
  return connection.tools.flatMap((listed) => {
    if (listed.execution?.taskSupport === "required") {
      connection.warnings.add(
        `Its tool ${listed.name} was left out: it runs only as a task, which rein does not support.`,
      );
      return [];
    }
    let name = safeName(listed.name);
    while (names.has(name) || (name !== listed.name && exact.has(name))) name += "_";
    names.add(name);
    return [serverTool(mcpToolPrefix(connection.name) + name, listed, connection, services)];
  });
}

function serverTool(
  name: string,
  listed: Listed<"tools">,
  connection: Connection,
  services: ContentServices,
): ServerTool {
  const { limits } = services.config;
  const meta = listed._meta ?? {};
  const readOnly = listed.annotations?.readOnlyHint === true;
  const { $schema: _dialect, ...schema } = listed.inputSchema ?? {};
  const ownLimit = Math.min(Number(meta["anthropic/maxResultSizeChars"]) || 0, limits.mcpDeclaredOutputMaxChars);
  return {
    name,
    description: truncate(listed.description?.trim() || listed.name, limits.mcpDescriptionMaxChars),
    input: anyInput(),
    jsonSchema: { ...schema, type: "object", properties: schema.properties ?? {} },
    alwaysLoad: connection.server?.alwaysLoad === true || meta["anthropic/alwaysLoad"] === true,
    deferred: true,
    concurrent: readOnly,
    boundsOutput: true,
    access: () =>
      meta["anthropic/requiresUserInteraction"] ? { kind: "interactive" } : { kind: "external", readOnly },
    title: (input) => (Object.keys(input).length > 0 ? oneLine(JSON.stringify(input), TITLE_CHARS) : ""),
    async run(input, { session, signal, progress }) {
      const result = await callServerTool(connection, listed.name, input, signal, progress);
      const maxChars = ownLimit || limits.mcpOutputMaxTokens * CHARS_PER_TOKEN;
      const content = await convertContent(result.content, session, services, maxChars);
      if (result.isError) throw new ToolError(textOf(content));
      return content;
    },
    render: renderOutput,
  };
}

/** Whether every provider accepts this definition. One that is refused would fail each request. */
export function fitsRequests({ name, jsonSchema }: ServerTool): boolean {
  const combines = ["anyOf", "oneOf", "allOf", "not", "enum", "$ref"].some((key) => key in jsonSchema);
  const plainKeys = Object.keys(jsonSchema.properties ?? {}).every((key) => /^[\w.-]{1,64}$/.test(key));
  return name.length <= 64 && !combines && plainKeys && isCurrentSchema(jsonSchema);
}

/** Catches the mistakes, and the forms of older drafts, that providers refuse. */
function isCurrentSchema(schema: unknown): boolean {
  if (!isJsonObject(schema)) return typeof schema === "boolean";
  const { type = [], required = [], properties = {}, $defs, definitions, items = true } = schema;
  const { anyOf = [], oneOf = [], allOf = [], additionalProperties = true } = schema;
  const named = [properties, $defs, definitions].flatMap((group) => Object.values(group ?? {}));
  return (
    [type].flat().every((name) => JSON_TYPES.has(String(name))) &&
    Array.isArray(required) &&
    isJsonObject(properties) &&
    typeof (schema.exclusiveMinimum ?? schema.exclusiveMaximum) !== "boolean" &&
    [items, additionalProperties, ...named, ...[anyOf, oneOf, allOf].flat()].every(isCurrentSchema)
  );
}
