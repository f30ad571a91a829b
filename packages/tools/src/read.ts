import { defineTool, fillTemplate, type Tool } from "@rein/core";
import * as z from "zod";
import { absolutePath, shortPath } from "./files/paths.ts";
import { readFile, renderRead, withinWindow } from "./files/read-file.ts";
import type { FileServices } from "./files/services.ts";
import description from "./prompts/read.md" with { type: "text" };

export function readTool(services: FileServices): Tool {
  const { config } = services;
  return defineTool({
    name: "Read",
    description: fillTemplate(description, { lines: config.limits.readDefaultLines }),
    input: z.object({
      file_path: z.string(),
      offset: z.int().min(0).optional().describe("First line, from 1"),
      limit: z.int().min(1).optional().describe("Number of lines"),
      pages: z.string().optional().describe('PDF pages, such as "2-4"'),
      allow_large: z.boolean().optional().describe("Lift the size limits; costly"),
    }),
    concurrent: true,
    boundsOutput: true,
    normalize: (input, session) => ({ ...input, file_path: absolutePath(input.file_path, session, config) }),
    access: ({ file_path }) => ({ kind: "read", path: file_path }),
    title: ({ file_path }, session) => shortPath(file_path, session),
    run({ file_path: path, offset, limit, pages, allow_large: large }, { session, toolUseId, signal }) {
      const usage = large ? session.context.usage() : undefined;
      const maxTokens = Math.max(
        withinWindow(config.limits.readMaxTokens, session),
        usage ? usage.warnAt - usage.tokens : 0,
      );
      return readFile({ path, offset, limit, pages, large, maxTokens, toolUseId, session, signal }, services);
    },
    render: renderRead,
  });
}
