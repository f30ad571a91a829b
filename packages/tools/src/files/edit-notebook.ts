import { type Session, ToolError } from "@rein/core";
import { type Change, describeChange, loadOriginal, withEndingsOf } from "./change.ts";
import { type Cell, cellId, joined, type Notebook, parseNotebook } from "./notebook.ts";
import { missingFile } from "./paths.ts";
import type { FileServices } from "./services.ts";

export interface CellEdit {
  notebook_path: string;
  new_source: string;
  cell_id?: string;
  cell_type?: "code" | "markdown";
  edit_mode?: "replace" | "insert" | "delete";
}

export interface NotebookChange extends Change {
  cell: { id: string; type: string };
  language: string;
}

/** The first minor version of format 4 whose cells have ids. */
const MINOR_WITH_IDS = 5;

export function planCellEdit(edit: CellEdit, session: Session, services: FileServices): NotebookChange {
  const { notebook_path: path, edit_mode: mode = "replace" } = edit;
  const original = loadOriginal(path, session, services);
  if (!original) throw missingFile(path, session);
  if (!original.sighting) throw new ToolError(`Read ${path} before you edit it.`);
  if (original.stale) throw new ToolError(`${path} has changed since you read it. Read it again first.`);
  if (original.encoding !== "utf8")
    throw new ToolError(`${path} is not UTF-8, as a notebook must be. Convert it with iconv.`);

  const checked = parseNotebook(original.text, path);
  const notebook = parseFaithfully(original.text);
  const { cells } = notebook;
  const index = cells.findIndex((cell, at) => cellId(cell, at) === edit.cell_id);
  const target = cells[index];
  const sources = cells.map((cell) => joined(cell.source)).join("\n");
  const source = services.secrets.restore(edit.new_source, sources).match(/[^\n]*\n|[^\n]+/g) ?? [];

  let cell: Cell;
  let position = index;
  if (mode === "insert" && (target || !edit.cell_id)) {
    if (!edit.cell_type) throw new ToolError("Inserting a cell needs cell_type.");
    const id = (checked.nbformat_minor ?? 0) >= MINOR_WITH_IDS ? crypto.randomUUID().slice(0, 8) : undefined;
    cell = withSource({ cell_type: edit.cell_type, id, metadata: {}, source }, edit.cell_type, source);
    cells.splice(++position, 0, cell);
  } else if (!target) {
    throw new ToolError(`cell_id must be one of: ${cells.map(cellId).join(", ") || "(there are no cells)"}.`);
  } else if (mode === "delete") {
    cell = target;
    cells.splice(index, 1);
  } else {
    cell = withSource(target, edit.cell_type ?? target.cell_type, source);
    cells[index] = cell;
  }

  const indent = /^\{\r?\n([ \t]+)/.exec(original.text)?.[1];
  const text = JSON.stringify(notebook, null, indent) + (original.text.endsWith("\n") ? "\n" : "");
  return {
    ...describeChange(path, original, withEndingsOf(original.text, text), services),
    // Cells without ids are named by position, so a later call could hit the wrong one.
    needsReading: mode !== "replace" && cells.slice(mode === "insert" ? position + 1 : position).some(({ id }) => !id),
    cell: { id: cellId(cell, position), type: cell.cell_type },
    language: checked.metadata?.language_info?.name ?? "python",
  };
}

/** Old outputs would no longer belong to the code. */
function withSource(cell: Cell, type: string, source: string[]): Cell {
  if (type === "code")
    return { ...cell, cell_type: type, execution_count: null, outputs: [], source, attachments: undefined };
  return { ...cell, cell_type: type, execution_count: undefined, outputs: undefined, source };
}

/** Keeps the order of keys and the spelling of numbers, such as `1.0`, so that other cells are saved unchanged. */
function parseFaithfully(text: string): Notebook {
  const { rawJSON } = JSON as unknown as { rawJSON(source: string): unknown };
  return JSON.parse(text, (_key, value: unknown, context?: { source: string }) =>
    typeof value === "number" && context ? rawJSON(context.source) : value,
  );
}
