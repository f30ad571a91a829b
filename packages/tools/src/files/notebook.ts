import { messageOf, parseShallowJson, printable, ToolError, truncate } from "@rein/core";
import type { Limits } from "@rein/settings";
import * as z from "zod";
import { fitImage } from "./read-image.ts";

const multiline = z.union([z.string(), z.array(z.string())]);
const outputSchema = z.looseObject({
  text: multiline.optional(),
  traceback: z.array(z.string()).optional(),
  data: z
    .looseObject({
      "text/plain": multiline.optional(),
      "image/png": multiline.optional(),
      "image/jpeg": multiline.optional(),
    })
    .optional(),
});
const cellSchema = z.looseObject({
  id: z.string().optional(),
  cell_type: z.string(),
  source: multiline,
  outputs: z.array(outputSchema).optional(),
});
const notebookSchema = z.looseObject({
  cells: z.array(cellSchema),
  nbformat_minor: z.number().optional(),
  metadata: z.looseObject({ language_info: z.looseObject({ name: z.string().optional() }).optional() }).optional(),
});

export type Notebook = z.infer<typeof notebookSchema>;
export type Cell = z.infer<typeof cellSchema>;

export interface CellView {
  cell_id: string;
  cellType: string;
  source: string;
  outputs: ({ text: string } | { base64: string; type: string })[];
}

export function parseNotebook(text: string, path: string): Notebook {
  try {
    return notebookSchema.parse(parseShallowJson(text));
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new ToolError(
      `${path} is not a valid notebook: ${truncate(cause, 300)}\nLook at it with Grep or Bash, and mend it with Edit.`,
    );
  }
}

export function joined(text: string | string[]): string {
  return typeof text === "string" ? text : text.join("");
}

/** Notebooks older than format 4.5 have no ids. */
export function cellId(cell: Cell, index: number): string {
  return cell.id ?? `cell-${index}`;
}

/** As many of the cells from `first` on as fit in `maxChars`, and at least one. */
export async function viewCells(
  notebook: Notebook,
  range: { first: number; count: number; maxChars: number },
  limits: Limits,
  mask: (text: string) => string,
): Promise<CellView[]> {
  const views: CellView[] = [];
  let budget = range.maxChars;
  for (const [index, cell] of notebook.cells.entries()) {
    if (index + 1 < range.first) continue;
    const source = truncate(mask(joined(cell.source)), range.maxChars);
    budget -= source.length;
    if (views.length >= range.count || (budget < 0 && views.length > 0)) break;
    const view: CellView = { cell_id: cellId(cell, index), cellType: cell.cell_type, source, outputs: [] };
    views.push(view);
    for (const output of cell.outputs ?? []) {
      if (budget < 0) {
        view.outputs.push({ text: "[More output is left out.]" });
        break;
      }
      const shown = await viewOutput(output, limits, mask);
      budget -= "text" in shown ? shown.text.length + 1 : limits.notebookOutputMaxChars;
      view.outputs.push(shown);
    }
  }
  return views;
}

async function viewOutput(
  { text, traceback, data }: z.infer<typeof outputSchema>,
  limits: Limits,
  mask: (text: string) => string,
): Promise<CellView["outputs"][number]> {
  const image = data?.["image/png"] ?? data?.["image/jpeg"];
  if (image) {
    return fitImage(Buffer.from(joined(image), "base64"), "in this output", limits).then(
      ({ base64, type }) => ({ base64, type }),
      (error: unknown) => ({ text: `[${messageOf(error)}]` }),
    );
  }
  const plain = text ?? data?.["text/plain"] ?? traceback?.join("\n") ?? `[${Object.keys(data ?? {}).join(", ")}]`;
  return { text: truncate(mask(printable(joined(plain))), limits.notebookOutputMaxChars) };
}
