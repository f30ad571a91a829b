import { printable } from "@rein/core";
import type { App } from "../app.ts";
import { clip, dotted, pad, tokenCount, width } from "../text/layout.ts";
import { accent, blue, bold, green, magenta, muted, red, yellow } from "../text/style.ts";

/** Each has a shape of its own, so the map reads without colour too. */
const MARKS = [
  () => accent("■"),
  () => magenta("●"),
  () => yellow("◆"),
  () => green("▲"),
  () => blue("▼"),
  () => red("◼"),
];
const MAP_ROWS = 6;
const MAP_COLUMNS = 32;

export function totalTokens(parts: { tokens: number }[]): number {
  return parts.reduce((sum, part) => sum + part.tokens, 0);
}

export async function run({ stage, agent: { session, runtime } }: App): Promise<void> {
  const { window, compactAt, blockAt, autoCompact } = session.context.usage();
  const ceiling = autoCompact ? compactAt : blockAt;
  const sources = (await runtime.context.sources(session, new AbortController().signal)).filter(
    (part) => part.tokens > 0,
  );
  const tokens = totalTokens(sources);
  const rest = totalTokens(sources.splice(MARKS.length - 1));
  const used = [...sources, { source: "other", tokens: rest }].map((part, i) => ({ ...part, mark: MARKS[i]?.() }));
  const reserved = { source: "held in reserve", tokens: window - Math.max(ceiling, tokens), mark: muted("×") };
  const free = { source: "free", tokens: ceiling - tokens, mark: muted("·") };

  const across = Math.min(MAP_COLUMNS, (stage.columns - 2) >> 1);
  const total = across * MAP_ROWS;
  const cellsOf = (part: { tokens: number; mark?: string }): string[] =>
    Array(Math.max(0, Math.round((part.tokens / window) * total))).fill(part.mark);
  const [first, last] = [used.flatMap(cellsOf), cellsOf(reserved)];
  if (first.length === 0) first.push(used[0]?.mark ?? free.mark);
  const cells = [...first, ...Array(Math.max(0, total - first.length - last.length)).fill(free.mark), ...last];
  const map = Array.from({ length: MAP_ROWS }, (_, row) => cells.slice(row * across, (row + 1) * across).join(" "));

  const parts = [...used, free, reserved].filter((part) => part.tokens > 0);
  const nameWidth = Math.min(stage.columns - 22, Math.max(...parts.map(({ source }) => width(source))));
  const legend = parts.map(({ mark, source, tokens }) => {
    const name = pad(clip(printable(source), nameWidth), nameWidth);
    return `${mark} ${name} ${tokenCount(tokens).padStart(7)} ${muted(`${((tokens / window) * 100).toFixed(1)}%`.padStart(7))}`;
  });
  const heading = dotted(
    bold(`${tokenCount(tokens)} of ${tokenCount(window)} tokens`),
    printable(session.model.displayName),
  );
  stage.print([heading, "", ...map, "", ...legend].map((row) => row && `  ${row}`));
}
