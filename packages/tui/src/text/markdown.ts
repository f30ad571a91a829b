import { printable } from "@rein/core";
import type { Limits } from "@rein/settings";
import { highlight } from "./highlight.ts";
import { inline } from "./inline.ts";
import { rule, wrap } from "./layout.ts";
import { accent, bold, italic, muted } from "./style.ts";
import { isDivider, renderTable } from "./table.ts";

/** Where text is drawn. `columns` is read at each use, as it follows the terminal. */
export interface Page {
  readonly columns: number;
  readonly limits: Limits;
}

interface Fence {
  marker: string;
  indent: number;
  language: string;
  /** Recent lines, which tell the highlighter whether a comment or a string is open. */
  context: string[];
  /** Lines that wait to be highlighted together. */
  fresh: string[];
}

const CONTEXT_LINES = 40;
const LIVE_ROWS = 3;
/** What is left in rendered text by emphasis, code or a link that has not ended. */
const OPEN_MARK = /`|~~|\[[^\]]*$|\]\([^)]*$|(^|\W)[*_]+[^\s*_]/;
/** A mark that stays open for more lines than this is taken for a stray one. */
const SPANNED_LINES = 6;
const QUOTE_MARKS = /^(\s*> ?)*/;
/** Indent, list marker, check box and text. */
const ITEM = /^(\s*)(?:([-*+]|\d{1,9}[.)])\s+(\[[ xX]\] )?)?(.*)/s;
const HEADING = /^(#{1,6})\s+(.*)/s;
const UNDERLINE = /^ {0,3}(=+|--+)\s*$/;
const RULE = /^\s*([-*_])(\s*\1){2,}\s*$/;
const NARROWEST_QUOTE = 10;
const FENCE_RULE_COLUMNS = 32;
/** More of an unfinished line than a screen can show. */
const PREVIEW_CHARS = 8000;

/** Renders Markdown a line at a time, so that a finished line can go to the scrollback and be forgotten. */
export class MarkdownStream {
  private unfinished = "";
  private fence?: Fence;
  private tableLines: string[] = [];
  /** Prose that the next line may change: by making it a heading or a table's header, or by closing its mark. */
  private held: string[] = [];
  private heldIsOpen = false;
  /** The indent for the rest of a long line, whose first rows have been given already. */
  private hanging?: string;
  /** Saves rendering a held line again when it is released. */
  private latest?: { text: string; columns: number; hanging?: string; rows: string[] };
  private started = false;
  private gapOwed = false;

  constructor(private readonly page: Page) {}

  /** Gives the rows that this text completes. */
  push(text: string): string[] {
    this.unfinished += text;
    if (!text.includes("\n")) return text.includes(" ") ? this.earlyRows() : [];
    const lines = this.unfinished.split("\n");
    this.unfinished = lines.pop() ?? "";
    return [...lines.flatMap((line) => this.take(printable(line))), ...this.freshCode()];
  }

  end(): string[] {
    const last = this.unfinished ? this.push("\n") : [];
    return [...last, ...this.endBlock(), ...(this.fence ? [this.fenceRule()] : [])];
  }

  /** What has arrived and is not final yet. */
  preview(): string[] {
    const { columns } = this.page;
    const line = printable(this.unfinished.slice(-PREVIEW_CHARS));
    const { tableLines } = this;
    let rows: string[];
    if (this.fence) rows = line ? wrap(line, columns, { exact: true }) : [];
    else if (tableLines.length === 0) rows = this.previewProse(/^\s*(\||```|[=-]+$)/.test(line) ? "" : line);
    else {
      const last = tableLines.slice(Math.max(2, tableLines.length - CONTEXT_LINES));
      rows = renderTable([...tableLines.slice(0, 2), ...last], columns);
    }
    return this.gapOwed && rows.length > 0 ? ["", ...rows] : rows;
  }

  private previewProse(line: string): string[] {
    const { held } = this;
    if (line && (held.length === 0 || this.continuesHeld(line)))
      return this.prose(closed(this.joined([...held, line])));
    const text = this.joined(held);
    const above = text ? this.prose(this.heldIsOpen ? closed(text) : text) : [];
    return line ? [...above, ...prose(closed(line), this.page.columns)] : above;
  }

  /** The full rows of a long paragraph. Left in the live region, they would be repeated if the window shrank. */
  private earlyRows(): string[] {
    const { unfinished, fence, tableLines, held, page } = this;
    if (unfinished.length < page.columns * LIVE_ROWS || unfinished.length > PREVIEW_CHARS) return [];
    if (fence || tableLines.length > 0 || (!this.isMidLine && /^\s*[|#>`~]/.test(unfinished))) return [];
    if (held.length > 0 && !this.continuesHeld(unfinished)) return isDivider(unfinished) ? [] : this.endBlock();
    const rowsUpTo = (end: number): string[] => this.prose(this.joined([...held, printable(unfinished.slice(0, end))]));
    let cut = unfinished.lastIndexOf(" ");
    let rows = rowsUpTo(cut);
    if (hasOpenMark(rows)) return [];
    for (const { length } = rows; rows.length === length && cut > 0; rows = rowsUpTo(cut)) {
      cut = unfinished.lastIndexOf(" ", cut - 1);
    }
    if (cut <= 0 || rows.length < 2 || hasOpenMark(rows)) return [];
    this.hanging ??= /^ */.exec(rows.at(-1) ?? "")?.[0];
    this.held = [];
    this.unfinished = unfinished.slice(cut).trimStart();
    return this.spaced(rows);
  }

  private get isMidLine(): boolean {
    return this.hanging !== undefined && this.held.length === 0;
  }

  private prose(text: string): string[] {
    const { hanging, latest } = this;
    const { columns } = this.page;
    if (latest?.text === text && latest.columns === columns && latest.hanging === hanging) return latest.rows;
    const rows = hanging === undefined ? prose(text, columns) : wrap(inline(text), columns, { first: hanging });
    this.latest = { text, columns, hanging, rows };
    return rows;
  }

  private take(line: string): string[] {
    if (this.fence) return this.code(line, this.fence);
    const { held, tableLines } = this;
    if (tableLines.length > 0 && line.includes("|")) {
      tableLines.push(line);
      return [];
    }
    if (this.hanging === undefined && held.at(-1)?.includes("|") && isDivider(line)) {
      const header = held.splice(-1);
      const before = this.endBlock();
      this.tableLines = [...header, line];
      return before;
    }
    if (this.mayBeTitle(held[0]) && UNDERLINE.test(line)) {
      held[0] = `# ${held[0]}`;
      return this.endBlock();
    }
    if (this.isMidLine || this.continuesHeld(line)) return this.takeProse(line);

    const before = this.endBlock();
    if (!line.trim()) {
      this.gapOwed = this.started;
      return before;
    }
    const [, indent = "", marker, language = ""] = /^(\s*)(`{3,}(?!.*`)|~{3,})\s*([\w+#-]*)/.exec(line) ?? [];
    if (!marker) return [...before, ...this.takeProse(line)];
    this.fence = { marker, indent: indent.length, language, context: [], fresh: [] };
    return [...before, ...this.spaced([this.fenceRule(language)])];
  }

  private takeProse(line: string): string[] {
    const { held } = this;
    held.push(line);
    const text = this.joined(held);
    const rows = this.prose(text);
    const maySpan = held.length < SPANNED_LINES && text.length < PREVIEW_CHARS && !HEADING.test(unquoted(text));
    this.heldIsOpen = maySpan && hasOpenMark(rows);
    return this.heldIsOpen || line.includes("|") || this.mayBeTitle(text) ? [] : this.release(rows);
  }

  private mayBeTitle(text = ""): boolean {
    return (
      this.hanging === undefined && text.length < this.page.columns * LIVE_ROWS && /^\S/.test(text) && isText(text)
    );
  }

  private continuesHeld(line: string): boolean {
    const [first] = this.held;
    return first !== undefined && this.heldIsOpen && quoteDepth(line) === quoteDepth(first) && isText(unquoted(line));
  }

  /** One paragraph's lines as one text. The later ones lose the quote marks and indent that the first gives them. */
  private joined([first = "", ...rest]: string[]): string {
    if (rest.length === 0) return first;
    const item = unquoted(first);
    const indent = this.hanging?.length ?? item.length - (ITEM.exec(item)?.[4] ?? "").length;
    return [first, ...rest.map((line) => outdented(unquoted(line), indent))].join("\n");
  }

  /** Code is neither indented nor wrapped, so that a selection copies exactly what was written. */
  private code(line: string, fence: Fence): string[] {
    const bare = line.trim();
    if (bare.startsWith(fence.marker) && /^(`+|~+)$/.test(bare)) {
      const rows = this.freshCode();
      this.fence = undefined;
      return [...rows, this.fenceRule()];
    }
    fence.fresh.push(outdented(line, fence.indent));
    return [];
  }

  private freshCode(): string[] {
    const { fence } = this;
    if (!fence?.fresh.length) return [];
    const lines = [...fence.context, ...fence.fresh.splice(0)];
    const rows = highlight(lines.join("\n"), fence.language, this.page.limits.highlightMaxChars);
    const known = fence.context.length;
    // A blank line is the likeliest place for nothing to be open.
    fence.context = lines.length > CONTEXT_LINES * (lines.at(-1) ? 2 : 1) ? [] : lines;
    return rows.slice(known);
  }

  private fenceRule(language = ""): string {
    return rule(Math.min(FENCE_RULE_COLUMNS, this.page.columns), muted(language));
  }

  private endBlock(): string[] {
    const { tableLines, held, page } = this;
    if (tableLines.length > 0) return this.spaced(renderTable(tableLines.splice(0), page.columns));
    return held.length > 0 ? this.release(this.prose(this.joined(held))) : [];
  }

  private release(rows: string[]): string[] {
    this.held = [];
    this.hanging = undefined;
    return this.spaced(rows);
  }

  private spaced(rows: string[]): string[] {
    const gap = this.gapOwed ? [""] : [];
    this.gapOwed = false;
    this.started = true;
    return [...gap, ...rows];
  }
}

export function renderMarkdown(text: string, page: Page): string[] {
  const stream = new MarkdownStream(page);
  return [...stream.push(text), ...stream.end()];
}

/** Closes the code or bold that an unfinished line has opened, so that its marks do not flash by. */
function closed(line: string): string {
  const isOpen = (text: string, mark: string): boolean => text.split(mark).length % 2 === 0;
  const text = line.replace(/(?<=^|\s)[*`]{1,2}$/, "");
  const withCode = isOpen(text, "`") ? `${text}\`` : text;
  return isOpen(withCode.replace(/`[^`]*`/g, ""), "**") ? `${withCode.trimEnd().replace(/\*$/, "")}**` : withCode;
}

function hasOpenMark(rows: string[]): boolean {
  return OPEN_MARK.test(Bun.stripANSI(rows.join(" ")));
}

/** Whether a line is a paragraph's text, and starts no other kind of block. */
function isText(line: string): boolean {
  return !(/^\s*($|[>|]|```|~~~)/.test(line) || HEADING.test(line) || RULE.test(line) || ITEM.exec(line)?.[2]);
}

function outdented(line: string, indent: number): string {
  return line.slice(Math.min(indent, line.length - line.trimStart().length));
}

function unquoted(line: string): string {
  return line.replace(QUOTE_MARKS, "");
}

function quoteDepth(line: string): number {
  return QUOTE_MARKS.exec(line)?.[0].replace(/\s/g, "").length ?? 0;
}

function prose(line: string, columns: number): string[] {
  const [, level, heading = ""] = HEADING.exec(line) ?? [];
  if (level) return wrap(bold(level.length < 3 ? accent(inline(heading)) : inline(heading)), columns);
  if (RULE.test(line)) return [rule(Math.min(FENCE_RULE_COLUMNS, columns))];

  const [, quoted] = /^\s*> ?(.*)/s.exec(line) ?? [];
  if (quoted !== undefined && columns > NARROWEST_QUOTE) {
    return prose(quoted, columns - 2).map((row) => muted("▎ ") + italic(row));
  }

  const [, spaces = "", marker, box, text = ""] = ITEM.exec(line) ?? [];
  const indent = spaces.replaceAll("\t", "  ").slice(0, columns >> 1);
  if (!marker) return wrap(inline(text), columns, { first: indent });
  const bullet = box ? (box === "[ ] " ? "☐" : "☑") : /\d/.test(marker) ? marker : "•";
  return wrap(inline(text), columns, { first: `${indent}${muted(bullet)} ` });
}
