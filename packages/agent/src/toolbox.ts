import type { JsonObject, Session, Tool, ToolDefinition } from "@rein/core";
import * as z from "zod";
import type { Runtime } from "./runtime.ts";

/** `--tools` chooses among the built-in tools, and these are not among them. */
const BEYOND_TOOLS_FLAG = /^mcp__|^(StructuredOutput|ToolSearch|CallTool)$/;

/** Every tool that `session` can call, deferred ones included. */
export function availableTools(runtime: Runtime, session: Session): Tool[] {
  const chosen = runtime.options.tools;
  return runtime.features
    .flatMap((feature) => feature.tools?.(session) ?? [])
    .filter(({ name }) => !chosen || chosen.includes(name) || BEYOND_TOOLS_FLAG.test(name))
    .filter((tool) => !runtime.permissions.hides(tool.name) && runtime.subagents.allows(tool, session));
}

/** Those that its requests list. */
export function listedTools(runtime: Runtime, session: Session): Tool[] {
  return availableTools(runtime, session).filter((tool) => !tool.deferred);
}

export function toolNamed(runtime: Runtime, session: Session, name: string): Tool | undefined {
  return availableTools(runtime, session).find((tool) => tool.name === name);
}

export function describeTool(tool: Tool): ToolDefinition {
  return { name: tool.name, description: tool.description.trim(), input_schema: tool.jsonSchema ?? schemaOf(tool) };
}

function schemaOf(tool: Tool): JsonObject {
  const { $schema: _dialect, ...schema } = z.toJSONSchema(tool.input, {
    io: "input",
    // zod spells out the safe range of every integer, which costs tokens and says nothing.
    override({ jsonSchema }) {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
  return schema;
}
