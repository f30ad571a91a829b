import { plural, printable } from "@rein/core";
import type { Stage } from "../stage.ts";
import { rule } from "../text/layout.ts";
import { accent, bold, muted, type Style } from "../text/style.ts";

export interface Panel {
  title: string;
  tone?: Style;
  /** Rows that are safe to print, for this many columns. */
  body?: (columns: number) => string[];
}

/** The rows left for a dialog's body and controls, after the title, the hint, a spare row and the gaps. */
export function panelRoom({ tty, gap }: Stage): number {
  return tty.rows - 3 - 4 * gap.length;
}

/**
 * Draws a dialog's title and body above its controls. A body too tall for the screen goes to the scrollback in full,
 * so nobody is asked about something that they could not read.
 */
export function panelRenderer(stage: Stage, { title, tone = accent, body }: Panel): (controls: string[]) => string[] {
  let laidOut = { columns: 0, rows: [] as string[] };
  let printedRows = 0;
  return (controls) => {
    const { columns, gap } = stage;
    const heading = rule(columns, tone(bold(printable(title))), tone);
    if (laidOut.columns !== columns) laidOut = { columns, rows: body?.(columns) ?? [] };
    const { rows } = laidOut;
    const fits = rows.length <= Math.max(0, panelRoom(stage) - controls.length);
    if (!fits && printedRows === 0) {
      printedRows = rows.length;
      stage.print([heading, "", ...rows]);
    }
    const shown = fits ? rows : [muted(`  All of it is in the ${plural(printedRows, "line")} above.`)];
    return [heading, ...(shown.length > 0 ? [...gap, ...shown] : []), ...gap, ...controls];
  };
}
