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
const NARROWEST_QUOTE = 10;
const FENCE_RULE_COLUMNS = 32;
/** More of an unfinished line than a screen can show. */
const PREVIEW_CHARS = 8000;

/** Renders Markdown a line at a time, so that a finished line can go to the scrollback and be forgotten. */
export class MarkdownStream {
  private unfinished = "";
  private fence?: Fence;
  /** A table so far, or one line that holds a pipe and may turn out to be a header. */
  private tableLines: string[] = [];
  /** The indent for the rest of a long line, whose first rows have been given already. */
  private hanging?: string;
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
    return [...last, ...this.endTable(), ...(this.fence ? [this.fenceRule()] : [])];
  }

  /** What has arrived and is not final yet. */
  preview(): string[] {
    const { columns } = this.page;
    const line = printable(this.unfinished.slice(-PREVIEW_CHARS));
    const { tableLines } = this;
    const rows = this.tabulate([
      ...tableLines.slice(0, 2),
      ...tableLines.slice(Math.max(2, tableLines.length - CONTEXT_LINES)),
    ]);
    if (line && this.fence) rows.push(...wrap(line, columns, { exact: true }));
    else if (line && tableLines.length < 2 && !/^\s*(\||```)/.test(line)) rows.push(...this.prose(closed(line)));
    return this.gapOwed && rows.length > 0 ? ["", ...rows] : rows;
  }

  /** The full rows of a long paragraph. Left in the live region, they would be repeated if the window shrank. */
  private earlyRows(): string[] {
    const { unfinished, fence, tableLines, page } = this;
    if (unfinished.length < page.columns * LIVE_ROWS || unfinished.length > PREVIEW_CHARS) return [];
    if (fence || tableLines.length > 0 || /^\s*[|#>`~]/.test(this.hanging === undefined ? unfinished : "")) return [];
    const rowsUpTo = (end: number): string[] => this.prose(printable(unfinished.slice(0, end)));
    let cut = unfinished.lastIndexOf(" ");
    let rows = rowsUpTo(cut);
    if (OPEN_MARK.test(Bun.stripANSI(rows.join(" ")))) return [];
    for (const { length } = rows; rows.length === length && cut > 0; rows = rowsUpTo(cut)) {
      cut = unfinished.lastIndexOf(" ", cut - 1);
    }
    if (cut <= 0 || rows.length < 2 || OPEN_MARK.test(Bun.stripANSI(rows.join(" ")))) return [];
    this.hanging ??= /^ */.exec(rows[1] ?? "")?.[0];
    this.unfinished = unfinished.slice(cut).trimStart();
    return this.spaced(rows);
  }

  private prose(line: string): string[] {
    const { hanging, page } = this;
    return hanging === undefined ? prose(line, page.columns) : wrap(inline(line), page.columns, { first: hanging });
  }

  private take(line: string): string[] {
    if (this.hanging !== undefined) {
      const rows = this.prose(line);
      this.hanging = undefined;
      return rows;
    }
    if (this.fence) return this.code(line, this.fence);
    const { length } = this.tableLines;
    if (length === 1 ? isDivider(line) : length > 1 && line.includes("|")) {
      this.tableLines.push(line);
      return [];
    }
    const before = this.endTable();
    if (!line.trim()) {
      this.gapOwed = this.started;
      return before;
    }
    const [, indent = "", marker, language = ""] = /^(\s*)(`{3,}(?!.*`)|~{3,})\s*([\w+#-]*)/.exec(line) ?? [];
    if (marker) this.fence = { marker, indent: indent.length, language, context: [], fresh: [] };
    else if (line.includes("|")) {
      this.tableLines.push(line);
      return before;
    }
    return [...before, ...this.spaced(marker ? [this.fenceRule(language)] : prose(line, this.page.columns))];
  }

  /** Code is neither indented nor wrapped, so that a selection copies exactly what was written. */
  private code(line: string, fence: Fence): string[] {
    const bare = line.trim();
    if (bare.startsWith(fence.marker) && /^(`+|~+)$/.test(bare)) {
      const rows = this.freshCode();
      this.fence = undefined;
      return [...rows, this.fenceRule()];
    }
    fence.fresh.push(line.slice(Math.min(fence.indent, line.length - line.trimStart().length)));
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

  private endTable(): string[] {
    return this.tableLines.length > 0 ? this.spaced(this.tabulate(this.tableLines.splice(0))) : [];
  }

  private tabulate(lines: string[]): string[] {
    const { columns } = this.page;
    return lines.length > 1 ? renderTable(lines, columns) : lines.flatMap((line) => prose(line, columns));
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

function prose(line: string, columns: number): string[] {
  const [, level, heading = ""] = /^(#{1,6})\s+(.*)/.exec(line) ?? [];
  if (level) return wrap(bold(level.length < 3 ? accent(inline(heading)) : inline(heading)), columns);
  if (/^\s*([-*_])(\s*\1){2,}\s*$/.test(line)) return [rule(Math.min(FENCE_RULE_COLUMNS, columns))];

  const [, quoted] = /^\s*> ?(.*)/.exec(line) ?? [];
  if (quoted !== undefined && columns > NARROWEST_QUOTE) {
    return prose(quoted, columns - 2).map((row) => muted("▎ ") + italic(row));
  }

  const [, spaces = "", marker, box, text = ""] =
    /^(\s*)(?:([-*+]|\d{1,9}[.)])\s+(\[[ xX]\] )?)?(.*)/s.exec(line) ?? [];
  const indent = spaces.replaceAll("\t", "  ").slice(0, columns >> 1);
  if (!marker) return wrap(inline(text), columns, { first: indent });
  const bullet = box ? (box === "[ ] " ? "☐" : "☑") : /\d/.test(marker) ? marker : "•";
  return wrap(inline(text), columns, { first: `${indent}${muted(bullet)} ` });
}
