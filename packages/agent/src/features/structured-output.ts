import { defineTool, type JsonObject, lazy, messageOf, type Session, ToolError, TurnEnd, UserError } from "@rein/core";
import * as z from "zod";
import type { Feature } from "../feature.ts";
import type { Runtime } from "../runtime.ts";

export interface StructuredOutputFeature extends Feature {
  /** What the model handed in during the latest turn. */
  value?: unknown;
}

/** `--json-schema`: the model hands in its answer through a tool, and may not finish without it. */
export function structuredOutputFeature({ options, config }: Runtime): StructuredOutputFeature {
  const schema = options.jsonSchema;
  if (!schema) return {};
  const checker = lazy(() => compileSchema(schema));
  let failures = 0;

  function countFailure(session: Session): void {
    if (++failures <= config.limits.structuredOutputRetries) return;
    const message = `The model gave no answer that fits --json-schema in ${failures} tries. Simplify the schema.`;
    session.halt(new TurnEnd("structured_output_retry_exhausted", message));
  }

  // The API takes only plain objects as a tool's input, so any other schema goes inside one.
  const wrapped = schema.type !== "object" || ["anyOf", "oneOf", "allOf"].some((keyword) => keyword in schema);
  const { $schema: _dialect, $defs, definitions, ...body } = schema;
  const shape = wrapped ? { type: "object", properties: { value: body }, required: ["value"] } : body;
  const tools = [
    defineTool({
      name: "StructuredOutput",
      description: "Hands in your final answer. Call it once, when the work is done.",
      input: z.looseObject({}),
      jsonSchema: JSON.parse(JSON.stringify({ ...shape, $defs, definitions })),
      access: () => ({ kind: "internal" }),
      title: () => "",
      async run(input, { session }) {
        const value = wrapped ? input.value : input;
        const problems = (await checker())(value);
        if (problems) {
          countFailure(session);
          throw new ToolError(`The answer does not fit the schema: ${problems}`);
        }
        feature.value = value;
        return "The answer was accepted.";
      },
      render: (text) => text,
    }),
  ];

  const feature: StructuredOutputFeature = {
    tools: () => tools,
    sessionStarted: async () => void (await checker()),
    beforePrompt(_prompt, session) {
      if (session.subagent) return;
      feature.value = undefined;
      failures = 0;
    },
    beforeFinish(_text, session) {
      if (session.subagent || feature.value !== undefined) return;
      countFailure(session);
      const text = "Hand in your answer by calling the StructuredOutput tool.";
      session.remind({ kind: "structured-output", role: "user", text }, { wake: true });
    },
  };
  return feature;
}

/** Gives a check that returns a value's problems, or undefined when it fits. */
async function compileSchema({ $schema, ...schema }: JsonObject): Promise<(value: unknown) => string | undefined> {
  const older = typeof $schema === "string" ? $schema.includes("draft-0") : Array.isArray(schema.items);
  const Validator = older ? (await import("ajv")).Ajv : (await import("ajv/dist/2020.js")).Ajv2020;
  const ajv = new Validator({ strict: false, allErrors: true, validateFormats: false });
  try {
    const fits = ajv.compile(schema);
    return (value) => (fits(value) ? undefined : ajv.errorsText(fits.errors));
  } catch (error) {
    throw new UserError(`--json-schema is not a valid JSON Schema: ${messageOf(error)}. Correct it and run again.`);
  }
}
