// biome-ignore-all lint/suspicious/noControlCharactersInRegex: styles are escape sequences
import { plural } from "@rein/core";
import { isInside } from "@rein/settings";
import { muted, plain, type Style } from "./style.ts";

const STYLE_CODE = /\x1b\[(\d+)[\d;]*m/g;

export const width: (text: string) => number = Bun.stringWidth;

export function clip(line: string, columns: number): string {
  return width(line) <= columns ? line : Bun.sliceAnsi(line, 0, Math.max(1, columns), "…");
}

export function pad(text: string, columns: number): string {
  return text + " ".repeat(Math.max(0, columns - width(text)));
}

export function expandTabs(text: string): string {
  return text.replaceAll("\t", "    ");
}

/** `left` and `right` at the two ends of a line. The left gives way. */
export function spread(left: string, right: string, columns: number): string {
  const room = columns - width(right) - 1;
  return `${pad(clip(left, room), room)} ${right}`;
}

export function rule(columns: number, title = "", style: Style = muted): string {
  const head = title ? `${style("──")} ${clip(title, columns - 6)} ` : "";
  return head + style("─".repeat(Math.max(0, columns - width(head))));
}

export function dotted(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(muted(" · "));
}

export function moreLines(count: number): string {
  return muted(`… ${plural(count, "more line")} (Ctrl+O)`);
}

export interface WrapOptions {
  /** Starts the first row. The others are indented to match, unless `rest` is given. */
  first?: string;
  rest?: string;
  /** Keeps every space and breaks anywhere, for code and commands. */
  exact?: boolean;
  style?: Style;
}

export function wrap(text: string, columns: number, options: WrapOptions = {}): string[] {
  const { first = "", rest = " ".repeat(width(first)), exact = false, style = plain } = options;
  const room = Math.max(2, columns - width(first));
  const rows = expandTabs(text)
    .split("\n")
    .flatMap((line) => {
      if (width(line) <= room) return line;
      const indent = exact ? "" : (/^ */.exec(line)?.[0] ?? "").slice(0, room >> 1);
      const wrapped = Bun.wrapAnsi(line, room - indent.length, { hard: true, wordWrap: !exact, trim: !exact });
      return wrapped.split("\n").map((row) => indent + row);
    });
  return carryStyles(rows).map((row, index) => (index === 0 ? first : rest) + style(row));
}

/** Makes each row open and close its own styles, so that it can be drawn alone. */
export function carryStyles(rows: string[]): string[] {
  const open = new Map<number, string>();
  return rows.map((row) => {
    const start = [...open.values()].join("");
    for (const [sequence, digits] of row.matchAll(STYLE_CODE)) {
      const code = Number(digits);
      const closer = closerOf(code);
      if (code === 0) open.clear();
      else if (code === closer) open.delete(closer);
      else open.set(closer, sequence);
    }
    return start + row + Array.from(open.keys(), (closer) => `\x1b[${closer}m`).join("");
  });
}

function closerOf(code: number): number {
  if (code < 10) return 20 + Math.max(2, code);
  if (code < 30) return code;
  return code < 40 || (code >= 90 && code < 100) ? 39 : 49;
}

/** Rows of a label and its text, with the texts aligned. */
export function table(rows: readonly (readonly [string, string])[], columns: number, style: Style = muted): string[] {
  const labelWidth = Math.min(columns >> 1, Math.max(...rows.map(([label]) => width(label))));
  return rows.flatMap(([label, text]) =>
    wrap(text, columns, { first: `  ${style(pad(clip(label, labelWidth), labelWidth))}  ` }),
  );
}

/** Spells out what a terminal would hide or obey, for text that a person is asked to approve. */
export function revealed(text: string): string {
  return text.replace(
    /[^\P{Cc}\n\t]|[\p{Cf}\p{Zl}\p{Zp}]/gu,
    (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`,
  );
}

export function shortPath(path: string, { cwd, paths }: { cwd?: string; paths: { home: string } }): string {
  if (cwd && path !== cwd && isInside(path, cwd)) return path.slice(cwd.length).replace(/^\//, "");
  return isInside(path, paths.home) ? `~${path.slice(paths.home.length)}` : path;
}

export function duration(milliseconds: number): string {
  const seconds = Math.floor(milliseconds / 1000);
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
  return `${Math.floor(seconds / 3600)}h ${Math.floor(seconds / 60) % 60}m`;
}

export function ago(time: number): string {
  const minutes = Math.floor((Date.now() - time) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes}m ago`;
  return minutes < 1440 ? `${Math.floor(minutes / 60)}h ago` : `${Math.floor(minutes / 1440)}d ago`;
}

export function tokenCount(tokens: number): string {
  if (tokens < 1000) return `${Math.round(tokens)}`;
  return tokens < 999_950 ? `${+(tokens / 1000).toFixed(1)}k` : `${+(tokens / 1e6).toFixed(1)}M`;
}
