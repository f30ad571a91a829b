// Rewrites the tables of keys and limits at the end of docs/settings.md. With --check, fails if they are out of date.
import { readFileSync, writeFileSync } from "node:fs";
import { limitTable } from "../packages/settings/src/limits/index.ts";
import { settingsSchema } from "../packages/settings/src/schema/index.ts";

const PAGE = new URL("../docs/settings.md", import.meta.url);
const MARKER = "<!-- The rest is written by scripts/generate-docs.ts. -->";

interface JsonSchema {
  type?: string | string[];
  description?: string;
  enum?: unknown[];
  anyOf?: JsonSchema[];
  items?: JsonSchema;
  properties?: Record<string, JsonSchema>;
}

const code = (text: unknown): string => (text === undefined ? "" : `\`${text}\``);

function table(header: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [header, header.map(() => "---"), ...rows].map(line).join("\n");
}

function typeName(schema: JsonSchema): string {
  if (schema.enum) return schema.enum.map(code).join(", ");
  if (schema.anyOf) return schema.anyOf.map(typeName).join(" or ");
  if (schema.type === "array") return "list";
  return [schema.type ?? "any"].flat().join(" or ");
}

function keyRows(schema: JsonSchema, prefix: string): string[][] {
  const properties = [schema, ...(schema.anyOf ?? [])].flatMap((form) => Object.entries(form.properties ?? {}));
  return properties.flatMap(([name, value]) =>
    value.description
      ? [[code(prefix + name), typeName(value), value.description], ...keyRows(value, `${prefix}${name}.`)]
      : [],
  );
}

const keys = keyRows(settingsSchema.toJSONSchema({ io: "input", unrepresentable: "any" }) as JsonSchema, "");
const limits = Object.entries(limitTable).map(([name, limit]) => [
  code(name),
  limit.default.toLocaleString("en-US"),
  [limit.env, limit.setting].filter(Boolean).map(code).join(", "),
  limit.description,
]);

const current = readFileSync(PAGE, "utf8");
const page = [
  current.slice(0, current.indexOf(MARKER) + MARKER.length),
  "## All keys",
  table(["Key", "Type", "Meaning"], keys),
  "## All limits",
  `${table(["Name", "Default", "Also set by", "Meaning"], limits)}\n`,
].join("\n\n");

if (!process.argv.includes("--check")) writeFileSync(PAGE, page);
else if (page !== current) {
  console.error("docs/settings.md is out of date. Run: scripts/bun scripts/generate-docs.ts");
  process.exitCode = 1;
}
