import { oneLine, printable } from "@rein/core";
import { clip, pad, width } from "../text/layout.ts";
import { accent, bold, muted } from "../text/style.ts";

export interface ListItem {
  label: string;
  detail?: string;
}

/** Moves a selection for a key, or gives undefined for a key that moves nothing. */
export function moveSelection(key: string, selected: number, count: number, pageRows: number): number | undefined {
  if (count === 0) return undefined;
  if (key === "up" || key === "ctrl+p") return (selected + count - 1) % count;
  if (key === "down" || key === "ctrl+n" || key === "ctrl+r") return (selected + 1) % count;
  if (key === "pageUp") return Math.max(0, selected - pageRows);
  return key === "pageDown" ? Math.min(count - 1, selected + pageRows) : undefined;
}

/** The part of a long list that lies around the selection, one item to a row, and then the position in it. */
export function renderList(items: readonly ListItem[], selected: number, columns: number, height: number): string[] {
  const rows = Math.max(1, items.length > height ? height - 1 : height);
  const start = Math.max(0, Math.min(selected - (rows >> 1), items.length - rows));
  const shown = items.slice(start, start + rows).map(({ label, detail = "" }) => ({
    label: printable(oneLine(label, columns)),
    detail: printable(oneLine(detail, columns)),
  }));
  const widestDetail = Math.max(...shown.map(({ detail }) => width(detail)));
  const room = Math.max(columns >> 1, columns - 4 - widestDetail);
  const labelWidth = Math.min(room, Math.max(...shown.map(({ label }) => width(label))));
  const lines = shown.map(({ label, detail }, index) => {
    const name = pad(clip(label, labelWidth), labelWidth);
    return `${start + index === selected ? accent(`❯ ${bold(name)}`) : `  ${name}`}  ${muted(detail)}`;
  });
  return items.length > rows ? [...lines, muted(`  ${selected + 1} of ${items.length}`)] : lines;
}
