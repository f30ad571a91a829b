import { resolve } from "node:path";
import { defineTool, type Session, type Tool } from "@rein/core";
import { expandHome } from "@rein/settings";
import * as z from "zod";
import { absolutePath } from "./files/paths.ts";
import description from "./prompts/glob.md" with { type: "text" };
import type { SearchServices } from "./search/ripgrep.ts";

export function globTool(services: SearchServices): Tool {
  const { config } = services;

  /** A pattern's fixed folders belong to the place searched, which is what permissions judge. */
  function split(input: { pattern: string; path?: string }, session: Session): { directory: string; glob: string } {
    const pattern = expandHome(input.pattern, config.paths.home);
    const folders = /^[^*?[{\\]*\//.exec(pattern)?.[0] ?? "";
    const rest = pattern.slice(folders.length) || "**";
    return { directory: resolve(input.path ?? session.cwd, folders), glob: folders ? `/${rest}` : rest };
  }

  return defineTool({
    name: "Glob",
    description,
    input: z.object({ pattern: z.string().min(1), path: z.string().optional() }),
    concurrent: true,
    normalize: (input, session) =>
      input.path === undefined ? input : { ...input, path: absolutePath(input.path, session, config) },
    access: (input, session) => ({ kind: "read", path: split(input, session).directory }),
    title: ({ pattern }) => pattern,
    async run(input, context) {
      const { runGlob } = await import("./search/run-glob.ts");
      return runGlob(split(input, context.session), context, services);
    },
    render: ({ filenames, notes }) =>
      [filenames.join("\n") || "No files found.", ...notes.map((note) => `[${note}]`)].join("\n"),
  });
}
