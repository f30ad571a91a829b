import { basename } from "node:path";
import { type FileDiff, type Hunk, printable } from "@rein/core";
import { highlight } from "./highlight.ts";
import { pad, width, wrap } from "./layout.ts";
import type { Page } from "./markdown.ts";
import { addedTint, green, muted, red, removedTint, type Style } from "./style.ts";

const SIDES: Record<string, { style: Style; tint: Style }> = {
  "+": { style: green, tint: addedTint },
  "-": { style: red, tint: removedTint },
};

export function countChanges({ hunks }: FileDiff): { added: number; removed: number } {
  const count = (sign: string): number =>
    hunks.reduce((sum, { lines }) => sum + lines.filter((line) => line.startsWith(sign)).length, 0);
  return { added: count("+"), removed: count("-") };
}

export function describeChanges(diff: FileDiff): string {
  const { added, removed } = countChanges(diff);
  return [added && green(`+${added}`), removed && red(`-${removed}`)].filter(Boolean).join(" ");
}

export interface DiffOptions {
  maxLines?: number;
  /** Makes the file's text safe to print. */
  clean?: (text: string) => string;
}

export function renderDiff(diff: FileDiff, page: Page, options: DiffOptions = {}): string[] {
  const { maxLines = Infinity, clean = printable } = options;
  const last = diff.hunks.at(-1);
  const digits = last ? `${Math.max(last.oldStart + last.oldLines, last.newStart + last.newLines)}`.length : 1;
  const language = basename(diff.path).split(".").at(-1) ?? "";
  const rows: { text: string; tint?: Style }[] = [];
  let left = maxLines;

  for (const hunk of diff.hunks) {
    if (left > 0 && rows.length > 0) rows.push({ text: muted("⋮".padStart(digits)) });
    const lines = numbered(hunk);
    const shown = lines.slice(0, Math.max(0, left));
    left -= lines.length;
    const source = shown.map(({ text }) => clean(text.replace(/\r$/, ""))).join("\n");
    const code = highlight(source, language, page.limits.highlightMaxChars);
    for (const [index, { sign, number }] of shown.entries()) {
      const side = SIDES[sign];
      const first = (side?.style ?? muted)(`${`${number}`.padStart(digits)} ${sign} `);
      // Without a tint, the side's colour says more than the syntax does.
      const painted = side?.tint(" ") === " " ? side.style(Bun.stripANSI(code[index] ?? "")) : (code[index] ?? "");
      for (const text of wrap(painted, page.columns - 3, { first, exact: true })) rows.push({ text, tint: side?.tint });
    }
  }
  const widest = rows.reduce((most, { text }) => Math.max(most, width(text)), 0);
  const drawn = rows.map(({ text, tint }) => `  ${tint ? tint(pad(text, widest + 1)) : text}`);
  return left < 0 ? [...drawn, muted(`  … ${-left} more lines (Ctrl+O)`)] : drawn;
}

function numbered({ lines, oldStart, newStart }: Hunk): { sign: string; number: number; text: string }[] {
  let [before, after] = [oldStart, newStart];
  return lines
    .filter((line) => !line.startsWith("\\"))
    .map((line) => {
      const sign = line[0] === "+" || line[0] === "-" ? line[0] : " ";
      const number = sign === "-" ? before : after;
      if (sign !== "+") before++;
      if (sign !== "-") after++;
      return { sign, number, text: line.slice(1) };
    });
}
