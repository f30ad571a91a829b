import { inline } from "./inline.ts";
import { pad, table, width, wrap } from "./layout.ts";
import { bold, muted } from "./style.ts";

const GAP = "   ";
/** A column is not made narrower than its longest word, unless that word is longer than this. */
const UNBROKEN_COLUMNS = 20;

/** A pipe in a code span belongs to the code. */
function cellsOf(line: string): string[] {
  const cells = [""];
  for (const [piece] of line.trim().matchAll(/\\\||`[^`]*`|./gs)) {
    if (piece === "|") cells.push("");
    else cells[cells.length - 1] += piece.replaceAll("\\|", "|");
  }
  return cells.slice(cells[0] ? 0 : 1, cells.at(-1) ? undefined : -1).map((cell) => cell.trim());
}

export function isDivider(line: string): boolean {
  const cells = line.includes("|") ? cellsOf(line) : [];
  return cells.length > 0 && cells.every((cell) => /^:?-+:?$/.test(cell));
}

function styled(cell: string): string {
  return inline(cell).replace(/\s*<br ?\/?>\s*/g, (tag) => (cell.includes("`<br") ? tag : "\n"));
}

function widest(texts: string[]): number {
  return texts.reduce((most, text) => Math.max(most, width(text)), 1);
}

/** The widest columns give way first. Undefined if they do not fit without breaking words. */
function fitColumns(rows: string[][], count: number, columns: number): number[] | undefined {
  const bounds = Array.from({ length: count }, (_, i) => {
    const lines = rows.flatMap((row) => (row[i] ?? "").split("\n"));
    return { most: widest(lines), least: Math.min(UNBROKEN_COLUMNS, widest(lines.flatMap((one) => one.split(" ")))) };
  });
  for (let cap = columns; cap > 0; cap--) {
    const widths = bounds.map(({ most, least }) => Math.max(least, Math.min(most, cap)));
    if (widths.reduce((sum, one) => sum + one, GAP.length * (count - 1)) <= columns) return widths;
  }
  return undefined;
}

function aligned(text: string, size: number, marks = ""): string {
  const spare = Math.max(0, size - width(text));
  const before = !marks.endsWith(":") ? 0 : marks.startsWith(":") ? spare >> 1 : spare;
  return pad(" ".repeat(before) + text, size);
}

/** A Markdown table fitted to the screen. One that is too wide becomes a list of records. */
export function renderTable([header = "", divider = "", ...lines]: string[], columns: number): string[] {
  const names = cellsOf(header).map(styled);
  const body = lines.map((line) => cellsOf(line).map(styled));
  const rows = [names.map(bold), ...body];
  const count = rows.reduce((most, row) => Math.max(most, row.length), 0);
  const widths = fitColumns(rows, count, columns);
  if (!widths) {
    const records = (body.length > 0 ? body : [names]).map((row) =>
      row.map((cell, i) => [Bun.stripANSI(names[i] ?? "").replaceAll("\n", " "), cell] as const),
    );
    return records.flatMap((record) => ["", ...table(record, columns)]).slice(1);
  }

  const marks = cellsOf(divider);
  const [top = [], ...others] = rows.map((row) => {
    const cells = widths.map((size, i) => wrap(row[i] ?? "", size));
    return Array.from({ length: Math.max(...cells.map((cell) => cell.length)) }, (_, line) =>
      widths
        .map((size, i) => aligned(cells[i]?.[line] ?? "", size, marks[i]))
        .join(GAP)
        .trimEnd(),
    );
  });
  // Rows of several lines run together without a gap.
  const spaced = others.some((row) => row.length > 1) ? others.flatMap((row) => ["", ...row]).slice(1) : others.flat();
  return [...top, muted(widths.map((size) => "─".repeat(size)).join(GAP)), ...spaced];
}
