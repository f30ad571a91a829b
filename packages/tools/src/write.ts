import { defineTool, type Tool } from "@rein/core";
import * as z from "zod";
import { absolutePath, shortPath } from "./files/paths.ts";
import type { FileServices } from "./files/services.ts";
import description from "./prompts/write.md" with { type: "text" };

export function writeTool(services: FileServices): Tool {
  return defineTool({
    name: "Write",
    description,
    input: z.object({
      file_path: z
        .string()
        .refine((path) => !path.endsWith("/"), "That names a folder. Name a file: its folders are made for it"),
      content: z.string(),
    }),
    normalize: (input, session) => ({ ...input, file_path: absolutePath(input.file_path, session, services.config) }),
    access: ({ file_path }) => ({ kind: "edit", path: file_path }),
    title: ({ file_path }, session) => shortPath(file_path, session),
    async preview({ file_path, content }, session) {
      const { planWrite } = await import("./files/change.ts");
      return { path: file_path, hunks: planWrite(file_path, content, session, services).hunks };
    },
    async run({ file_path, content }, { session }) {
      const { planWrite, saveChange } = await import("./files/change.ts");
      const change = planWrite(file_path, content, session, services);
      saveChange(change, session, services);
      return {
        type: change.original ? "update" : "create",
        filePath: file_path,
        content: change.text,
        structuredPatch: change.hunks,
        originalFile: change.original?.text ?? null,
        success: true,
      };
    },
    render: ({ type, filePath }) => `${type === "create" ? "Created" : "Replaced"} ${filePath}.`,
    diff: ({ filePath, structuredPatch }) => ({ path: filePath, hunks: structuredPatch }),
  });
}
