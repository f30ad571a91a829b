import * as z from "zod";

export const MANIFEST_FILE = ".claude-plugin/plugin.json";

/** Safe as one part of a path, and of an id. */
export const nameSchema = z
  .string()
  .max(128)
  .regex(/^[\p{L}\p{N}][\p{L}\p{N}_.-]*$/u, "a name has only letters, digits, dots, dashes and underscores");

const paths = z.union([z.string(), z.array(z.string())]).optional();
const inline = z.union([z.string(), z.record(z.string(), z.unknown())]);
const pathsOrInline = z.union([inline, z.array(inline)]).optional();

const optionSchema = z.object({
  sensitive: z.boolean().optional(),
  required: z.boolean().optional(),
  default: z.unknown().optional(),
});

/** A marketplace's entry has these fields too. */
export const manifestSchema = z.looseObject({
  name: nameSchema,
  version: z.union([z.string(), z.number().transform(String)]).optional(),
  description: z.string().optional(),
  defaultEnabled: z.boolean().optional(),
  strict: z.boolean().optional(),
  skills: paths,
  commands: paths,
  agents: paths,
  outputStyles: paths,
  hooks: pathsOrInline,
  mcpServers: pathsOrInline,
  lspServers: pathsOrInline,
  userConfig: z.record(z.string(), optionSchema).optional(),
  dependencies: z.array(z.union([z.string(), z.looseObject({ name: z.string() })])).optional(),
});

export type Manifest = z.output<typeof manifestSchema>;
export type OptionSpec = z.output<typeof optionSchema>;
