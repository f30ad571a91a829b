import { defineTool, type Tool } from "@rein/core";
import * as z from "zod";
import { absolutePath, shortPath } from "./files/paths.ts";
import type { FileServices } from "./files/services.ts";
import description from "./prompts/notebook-edit.md" with { type: "text" };

const DONE = { replace: "Replaced", insert: "Inserted", delete: "Deleted" };

export function notebookEditTool(services: FileServices): Tool {
  return defineTool({
    name: "NotebookEdit",
    description,
    input: z.object({
      notebook_path: z.string(),
      new_source: z.string(),
      cell_id: z.string().optional(),
      cell_type: z.enum(["code", "markdown"]).optional(),
      edit_mode: z.enum(["replace", "insert", "delete"]).optional(),
    }),
    normalize: (input, session) => ({
      ...input,
      notebook_path: absolutePath(input.notebook_path, session, services.config),
    }),
    access: ({ notebook_path }) => ({ kind: "edit", path: notebook_path }),
    title: ({ notebook_path }, session) => shortPath(notebook_path, session),
    async preview(input, session) {
      const { planCellEdit } = await import("./files/edit-notebook.ts");
      return { path: input.notebook_path, hunks: planCellEdit(input, session, services).hunks };
    },
    async run(input, { session }) {
      const { planCellEdit } = await import("./files/edit-notebook.ts");
      const { saveChange } = await import("./files/change.ts");
      const change = planCellEdit(input, session, services);
      saveChange(change, session, services);
      return {
        notebook_path: input.notebook_path,
        new_source: input.new_source,
        cell_id: change.cell.id,
        cell_type: change.cell.type,
        language: change.language,
        edit_mode: input.edit_mode ?? "replace",
        original_file: change.original?.text,
        updated_file: change.text,
        structuredPatch: change.hunks,
        renumbered: change.needsReading,
      };
    },
    render: ({ edit_mode, cell_id, notebook_path, renumbered }) =>
      `${DONE[edit_mode]} cell ${cell_id} in ${notebook_path}.${renumbered ? " Later cells have new ids: Read it before the next edit." : ""}`,
    diff: ({ notebook_path, structuredPatch }) => ({ path: notebook_path, hunks: structuredPatch }),
  });
}
