import { defineTool, type Tool } from "@rein/core";
import * as z from "zod";
import { absolutePath, shortPath } from "./files/paths.ts";
import type { Replacement } from "./files/replace-text.ts";
import type { FileServices } from "./files/services.ts";
import description from "./prompts/edit.md" with { type: "text" };

export function editTool(services: FileServices): Tool {
  return defineTool({
    name: "Edit",
    description,
    input: z.object({
      file_path: z.string(),
      old_string: z.string(),
      new_string: z.string(),
      replace_all: z.boolean().optional(),
    }),
    normalize: (input, session) => ({ ...input, file_path: absolutePath(input.file_path, session, services.config) }),
    access: ({ file_path }) => ({ kind: "edit", path: file_path }),
    title: ({ file_path }, session) => shortPath(file_path, session),
    async preview(input, session) {
      const { planEdit } = await import("./files/change.ts");
      return { path: input.file_path, hunks: planEdit(input.file_path, replacementOf(input), session, services).hunks };
    },
    async run(input, { session }) {
      const { planEdit, saveChange } = await import("./files/change.ts");
      const replacement = replacementOf(input);
      const change = planEdit(input.file_path, replacement, session, services);
      saveChange(change, session, services);
      return {
        filePath: input.file_path,
        ...replacement,
        originalFile: change.original?.text ?? null,
        structuredPatch: change.hunks,
        userModified: false,
        replacements: change.count,
        changedSinceRead: change.original?.stale ?? false,
      };
    },
    render({ filePath, replacements, changedSinceRead }) {
      const done = `Edited ${filePath}${replacements > 1 ? ` in ${replacements} places` : ""}.`;
      return changedSinceRead ? `${done} It also has other changes, made since you read it.` : done;
    },
    diff: ({ filePath, structuredPatch }) => ({ path: filePath, hunks: structuredPatch }),
  });
}

function replacementOf(input: { old_string: string; new_string: string; replace_all?: boolean }): Replacement {
  return { oldString: input.old_string, newString: input.new_string, replaceAll: input.replace_all ?? false };
}
