import { defineTool, fillTemplate, plural, type Tool } from "@rein/core";
import * as z from "zod";
import { absolutePath } from "./files/paths.ts";
import description from "./prompts/grep.md" with { type: "text" };
import type { SearchServices } from "./search/ripgrep.ts";

const text = z.string().optional();
const flag = z.boolean().optional();
const count = z.int().min(0).optional();
const grepInput = z.object({
  pattern: z.string(),
  path: text,
  glob: text,
  type: text,
  output_mode: z.enum(["files_with_matches", "content", "count"]).optional(),
  "-i": flag,
  "-n": flag,
  "-o": flag,
  "-A": count,
  "-B": count,
  "-C": count,
  context: count,
  head_limit: count,
  offset: count,
  multiline: flag,
});

export type GrepInput = z.infer<typeof grepInput>;

export function grepTool(services: SearchServices): Tool {
  return defineTool({
    name: "Grep",
    description: fillTemplate(description, { results: services.config.limits.grepDefaultResults }),
    input: grepInput,
    concurrent: true,
    normalize: (input, session) =>
      input.path === undefined ? input : { ...input, path: absolutePath(input.path, session, services.config) },
    access: ({ path }, session) => ({ kind: "read", path: path ?? session.cwd }),
    title: ({ pattern }) => pattern,
    async run(input, context) {
      const { runGrep } = await import("./search/run-grep.ts");
      return runGrep(input, context, services);
    },
    render({ content, filenames, numMatches, totalFiles, notes }) {
      const found = content ?? filenames.join("\n");
      const total = numMatches ? [`${plural(numMatches, "matching line")} in ${plural(totalFiles, "file")}.`] : [];
      const lines = [...(found ? [found] : []), ...total, ...notes.map((note) => `[${note}]`)];
      return lines.join("\n") || "No matches found.";
    },
  });
}
