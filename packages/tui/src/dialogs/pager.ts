import { printable } from "@rein/core";
import { spread, width, wrap } from "../text/layout.ts";
import { inverse } from "../text/style.ts";
import { cancels, textField } from "./prompts.ts";
import type { Exchange } from "./queue.ts";

export interface Document {
  title: string;
  /** Drawn only when the reader reaches them, so that a long document opens at once. */
  sections: (() => string[])[];
  /** Rows after the sections that change while the pager is open. */
  tail?: () => string[];
  startAtEnd?: boolean;
}

/** Shows a document on the alternate screen. */
export function page({ stage, show }: Exchange, { title, sections, tail, startAtEnd }: Document): Promise<void> {
  const fit = (lines: string[]): string[] =>
    lines.flatMap((line) => (width(line) > stage.columns ? wrap(line, stage.columns, { exact: true }) : line));
  const height = (): number => stage.tty.rows - 1;
  let rows: string[] = [];
  let undrawn = sections.length;
  let columns = stage.columns;
  /** Rows hidden below the screen. */
  let below = startAtEnd ? 0 : Number.POSITIVE_INFINITY;
  /** `found` counts rows from the end, as `below` does. */
  let search: { query: ReturnType<typeof textField>; isTyping: boolean; found?: number } | undefined;

  /** At least the last `wanted` rows. */
  function lastRows(wanted: number): string[] {
    if (columns !== stage.columns) [rows, undrawn, columns] = [[], sections.length, stage.columns];
    const earlier: string[][] = [];
    for (let count = rows.length; undrawn > 0 && count < wanted; count += earlier.at(-1)?.length ?? 0) {
      earlier.push(fit(sections[--undrawn]?.() ?? []));
    }
    if (earlier.length > 0) rows = earlier.reverse().flat().concat(rows);
    return rows.concat(fit(tail?.() ?? []));
  }

  /** Goes on away from the end at which the document opened, or with `back` towards it, and wraps round. */
  function find(back: boolean): void {
    if (!search) return;
    const wanted = search.query.getValue().toLowerCase();
    const all = lastRows(Number.POSITIVE_INFINITY).reverse();
    const matches = all.flatMap((row, index) => (Bun.stripANSI(row).toLowerCase().includes(wanted) ? index : []));
    const from = search.found ?? (startAtEnd ? below - 1 : below + height());
    search.found =
      back === !startAtEnd
        ? (matches.find((index) => index > from) ?? matches[0])
        : (matches.findLast((index) => index < from) ?? matches.at(-1));
    if (search.found !== undefined) below = search.found - (height() >> 1);
  }

  function render(): string[] {
    const all = lastRows(Math.max(0, below) + height());
    below = Math.max(0, Math.min(below, all.length - height()));
    const top = Math.max(0, all.length - below - height());
    const visible = Array.from({ length: height() }, (_, index) => {
      const row = all[top + index] ?? "";
      return all.length - 1 - top - index === search?.found ? inverse(Bun.stripANSI(row)) : row;
    });
    if (search?.isTyping) return [...visible, ...search.query.render(columns - 1)];
    const position = search && search.found === undefined ? "no match" : below > 0 && `${below} lines below`;
    const keys = `↑↓ PgUp PgDn · ${search ? "n N" : "/ search"} · q to close `;
    return [...visible, inverse(spread(` ${printable(title)}${position ? ` · ${position}` : ""}`, keys, columns))];
  }

  return show((close) => ({
    fullscreen: true,
    render,
    handle({ name, data }) {
      if (search?.isTyping) {
        if (cancels(name) || (name === "enter" && !search.query.getValue())) search = undefined;
        else if (name !== "enter") search.query.handleInput(data);
        else {
          search.isTyping = false;
          find(false);
        }
      } else if (/^(q|escape|ctrl\+[co])$/.test(name)) close();
      else if (name === "/") search = { query: textField("/"), isTyping: true };
      else if (/^(n|N|shift\+n)$/.test(name)) find(name !== "n");
      else if (/^(up|k)$/.test(name)) below++;
      else if (/^(down|j|enter)$/.test(name)) below--;
      else if (/^(pageUp|b)$/.test(name)) below += height() - 1;
      else if (/^(pageDown|space)$/.test(name)) below -= height() - 1;
      else if (/^(home|g)$/.test(name)) below = Number.POSITIVE_INFINITY;
      else if (/^(end|G|shift\+g)$/.test(name)) below = 0;
    },
  }));
}
