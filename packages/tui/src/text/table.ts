import { inline } from "./inline.ts";
import { pad, width, wrap } from "./layout.ts";
import { bold, muted } from "./style.ts";

const DIVIDER = /^\s*\|?(\s*:?-+:?\s*\|)+(\s*:?-+:?)?\s*$/;
const GAP = "   ";
const NARROWEST_COLUMN = 4;

function cellsOf(line: string): string[] {
  const inner = line.trim().replace(/^\||(?<!\\)\|$/g, "");
  return inner.split(/(?<!\\)\|/).map((cell) => cell.trim().replaceAll("\\|", "|"));
}

/** A Markdown table fitted to the screen, or the lines as they are if they make none. */
export function renderTable(lines: string[], columns: number): string[] {
  const [header = "", divider = "", ...body] = lines;
  if (!DIVIDER.test(divider)) return lines.flatMap((line) => wrap(inline(line), columns));
  const rows = [cellsOf(header).map((cell) => bold(inline(cell))), ...body.map((line) => cellsOf(line).map(inline))];
  const rightAligned = cellsOf(divider).map((cell) => /^-+:$/.test(cell));

  const natural: number[] = [];
  for (const row of rows) for (const [i, cell] of row.entries()) natural[i] = Math.max(natural[i] ?? 1, width(cell));
  const room = columns - GAP.length * (natural.length - 1);
  let cap = columns;
  while (cap > NARROWEST_COLUMN && natural.reduce((sum, one) => sum + Math.min(one, cap), 0) > room) cap--;
  const widths = natural.map((one) => Math.min(one, cap));

  const [top = [], ...others] = rows.map((row) => {
    const cells = widths.map((size, i) => wrap(row[i] ?? "", size));
    return Array.from({ length: Math.max(...cells.map((cell) => cell.length)) }, (_, line) =>
      widths
        .map((size, i) => {
          const text = cells[i]?.[line] ?? "";
          return rightAligned[i] ? pad("", size - width(text)) + text : pad(text, size);
        })
        .join(GAP)
        .trimEnd(),
    );
  });
  return [...top, muted(widths.map((size) => "─".repeat(size)).join(GAP)), ...others.flat()];
}
