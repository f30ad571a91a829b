import { printable } from "@rein/core";
import { spread, width, wrap } from "../text/layout.ts";
import { inverse } from "../text/style.ts";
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

  function render(): string[] {
    if (columns !== stage.columns) [rows, undrawn, columns] = [[], sections.length, stage.columns];
    const earlier: string[][] = [];
    for (let count = rows.length; undrawn > 0 && count < below + height(); count += earlier.at(-1)?.length ?? 0) {
      earlier.push(fit(sections[--undrawn]?.() ?? []));
    }
    if (earlier.length > 0) rows = earlier.reverse().flat().concat(rows);
    const all = rows.concat(fit(tail?.() ?? []));
    below = Math.max(0, Math.min(below, all.length - height()));
    const top = Math.max(0, all.length - below - height());
    const visible = Array.from({ length: height() }, (_, index) => all[top + index] ?? "");
    const place = ` ${printable(title)}${below > 0 ? ` · ${below} lines below` : ""}`;
    return [...visible, inverse(spread(place, "↑↓ PgUp PgDn g G · q to close ", columns))];
  }

  return show((close) => ({
    fullscreen: true,
    render,
    handle({ name }) {
      if (/^(q|escape|ctrl\+[co])$/.test(name)) close();
      else if (/^(up|k)$/.test(name)) below++;
      else if (/^(down|j|enter)$/.test(name)) below--;
      else if (/^(pageUp|b)$/.test(name)) below += height() - 1;
      else if (/^(pageDown|space)$/.test(name)) below -= height() - 1;
      else if (/^(home|g)$/.test(name)) below = Number.POSITIVE_INFINITY;
      else if (/^(end|G|shift\+g)$/.test(name)) below = 0;
    },
  }));
}
