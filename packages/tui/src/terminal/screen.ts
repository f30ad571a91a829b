import type { Config } from "@rein/settings";
import { clip, expandTabs, width } from "../text/layout.ts";
import type { Tty } from "./tty.ts";

/** Marks the place of the real cursor in a row. It is the mark that pi-tui's components use. */
export const CURSOR = "\x1b_pi:c\x07";
// biome-ignore lint/suspicious/noControlCharactersInRegex: pi-tui's marks are escape sequences
const MARKS = /\x1b_pi:[^\x07]*\x07/g;

export interface Frame {
  rows: string[];
  /** Takes the whole alternate screen, leaving the conversation as it is. */
  fullscreen?: boolean;
}

/** Erases from this row down. It steps right first, as tmux saves a screen that is erased from its very corner. */
const ERASE_DOWN = "\r\x1b[2K\x1b[C\x1b[J\r";

function moveUp(rows: number): string {
  return rows > 0 ? `\x1b[${rows}A` : "";
}

/**
 * Finished rows are written once and belong to the terminal from then on. Only a live region under them, never
 * taller than the screen, is redrawn.
 */
export class Screen {
  private finished: string[] = [];
  private drawn: string[] = [];
  private cursor = { row: 0, column: 0 };
  private drawnColumns = 0;
  private fullscreen = false;
  private paused = false;
  private lastDrawn = Number.NEGATIVE_INFINITY;
  private timer?: Timer;
  private settling?: Timer;

  constructor(
    private readonly tty: Tty,
    private readonly config: () => Config,
    private readonly frame: () => Frame,
  ) {
    // The terminal reflows before it says so, so nothing is drawn until its size holds still.
    tty.onResize(() => {
      clearTimeout(this.settling);
      this.settling = setTimeout(() => {
        this.settling = undefined;
        // Keeps each row's width, and makes it differ from what is wanted, so that all are drawn again.
        this.drawn = this.drawn.map((row) => `${row}\x1b[m`);
        this.draw();
      }, config().limits.resizeSettleMs);
    });
  }

  print(rows: readonly string[]): void {
    for (const row of rows) this.finished.push(row);
    this.update();
  }

  /** Draws soon; at once, unless the last frame was very recent. */
  update(): void {
    const wait = this.lastDrawn + this.config().limits.frameMs - performance.now();
    this.timer ??= setTimeout(() => this.draw(), Math.max(0, wait));
  }

  draw(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.paused || this.settling) return;
    this.lastDrawn = performance.now();
    this.paint(this.frame());
  }

  /** Prints what is finished, removes the live region, and draws nothing more until `resume`. */
  pause(): void {
    if (!this.paused || this.finished.length > 0) this.paint({ rows: [] });
    this.paused = true;
  }

  resume(): void {
    this.paused = false;
    this.draw();
  }

  /** Scrolls what is on the screen away, and starts again at the top. */
  scrollAway(): void {
    this.pause();
    this.tty.write(`${"\n".repeat(this.tty.rows - 1)}\x1b[H`);
    this.resume();
  }

  private paint({ rows: wanted, fullscreen = false }: Frame): void {
    const { columns, rows: height } = this.tty;
    const marked = wanted.slice(-(fullscreen ? height : Math.max(1, height - 1))).map(expandTabs);
    const rows = marked.map((row) => clip(row.replace(MARKS, ""), columns));
    const cursorRow = marked.findIndex((row) => row.includes(CURSOR));
    const column = width(marked[cursorRow]?.split(CURSOR)[0] ?? "");
    const cursor = { row: Math.max(0, cursorRow), column: Math.min(column, columns - 1) };

    let output = this.fullscreen ? "\x1b[H" : `${moveUp(this.rowsAboveCursor(columns))}\r`;
    const printing = !fullscreen && this.finished.length > 0;
    if (printing || fullscreen !== this.fullscreen || columns !== this.drawnColumns) {
      output += ERASE_DOWN;
      this.drawn = [];
    }
    if (fullscreen !== this.fullscreen) output += fullscreen ? "\x1b[?1049h\x1b[H" : "\x1b[?1049l";
    if (printing) output += `${this.finished.splice(0).join("\x1b[m\r\n")}\x1b[m\r\n`;

    // Wrapping is off, so a row that the terminal measures as wider than we do cannot shift the rows below it.
    const changes = rows.map((row, index) => (row === this.drawn[index] ? "" : `\x1b[2K${row}\x1b[m`));
    output += `\x1b[?7l${changes.join("\r\n")}\x1b[?7h`;
    if (rows.length < this.drawn.length) output += rows.length > 0 ? `\n${ERASE_DOWN}${moveUp(1)}` : ERASE_DOWN;
    output += `${moveUp(rows.length - 1 - cursor.row)}\x1b[${cursor.column + 1}G`;

    this.tty.write(`\x1b[?2026h\x1b[?25l${output}${cursorRow < 0 ? "" : "\x1b[?25h"}\x1b[?2026l`);
    this.drawn = rows;
    this.cursor = cursor;
    this.drawnColumns = columns;
    this.fullscreen = fullscreen;
  }

  /** A terminal that has narrowed has wrapped our rows. Only xterm and the console cut them instead. */
  private rowsAboveCursor(columns: number): number {
    const { env } = this.config();
    const reflows = env.TMUX !== undefined || !(env.XTERM_VERSION || env.TERM === "linux");
    if (columns >= this.drawnColumns || !reflows) return this.cursor.row;
    const heights = this.drawn.slice(0, this.cursor.row).map((row) => Math.max(1, Math.ceil(width(row) / columns)));
    return heights.reduce((sum, one) => sum + one, Math.floor(this.cursor.column / columns));
  }
}
