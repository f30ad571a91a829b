import { printable } from "@rein/core";
import type { Stage } from "../stage.ts";
import { rule } from "../text/layout.ts";
import { accent, bold, muted, type Style } from "../text/style.ts";

export interface Panel {
  title: string;
  tone?: Style;
  /** Rows that are safe to print, for this many columns. */
  body?: (columns: number) => string[];
}

/** The rows around a dialog's body and controls: the title, the gaps, the hint and the draft. */
export const SURROUNDING_ROWS = 9;

/**
 * Draws a dialog's title and body above its controls. A body too tall for the screen goes to the scrollback in full,
 * so nobody is asked about something that they could not read.
 */
export function panelRenderer(stage: Stage, { title, tone = accent, body }: Panel): (controls: string[]) => string[] {
  let laidOut = { columns: 0, rows: [] as string[] };
  let printed = false;
  return (controls) => {
    const { columns } = stage;
    const heading = rule(columns, tone(bold(printable(title))), tone);
    if (!printed && laidOut.columns !== columns) laidOut = { columns, rows: body?.(columns) ?? [] };
    const { rows } = laidOut;
    if (!printed && rows.length > Math.max(0, stage.tty.rows - controls.length - SURROUNDING_ROWS)) {
      printed = true;
      stage.print([heading, "", ...rows]);
    }
    const shown = printed ? [muted(`  The ${rows.length} lines above show all of it.`)] : rows;
    return [heading, ...(shown.length > 0 ? ["", ...shown] : []), "", ...controls];
  };
}
