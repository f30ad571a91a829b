import {
  type Entry,
  isPrompt,
  isResult,
  oneLine,
  type PromptDraft,
  plural,
  printable,
  type ResultDraft,
  textOf,
} from "@rein/core";
import { describeChanges, renderDiff } from "../text/diff.ts";
import { clip, expandTabs, moreLines, tokenCount, width, wrap } from "../text/layout.ts";
import { type Page, renderMarkdown } from "../text/markdown.ts";
import { accent, bold, green, italic, muted, red, yellow } from "../text/style.ts";

/** A count says enough of what these tools return. */
const COUNTED_TOOLS = new Set(["Read", "Grep", "Glob", "WebFetch", "WebSearch", "Agent"]);
/** What these return is for the model alone. */
const SILENT_TOOLS = new Set(["TodoWrite", "Skill", "ToolSearch", "EnterPlanMode", "ExitPlanMode"]);
/** How Bash and Agent tell the model that their work goes on as a task. */
const STARTED_TASK = /^Started (as background )?task \w+\. /;
const GUTTER = "  │ ";

export function promptText({ typed, message }: PromptDraft): string {
  return typed ?? textOf(message.content);
}

export function renderPrompt(text: string, page: Page, full = false): string[] {
  const lines = printable(text).split("\n");
  const shown = full ? lines : lines.slice(0, page.limits.diffPreviewLines);
  const rows = wrap(shown.join("\n"), page.columns, { first: accent(bold("❯ ")), style: bold });
  return shown.length < lines.length ? [...rows, `  ${moreLines(lines.length - shown.length)}`] : rows;
}

export function renderNotice(level: "info" | "warning" | "error", text: string, page: Page): string[] {
  const [mark, style] = ({ info: ["·", muted], warning: ["!", yellow], error: ["✗", red] } as const)[level];
  return wrap(printable(text), page.columns, { first: `${style(mark)} `, style });
}

export function renderThinking(text: string, page: Page): string[] {
  return wrap(printable(text).trim(), page.columns, { first: muted("∴ "), style: (row) => muted(italic(row)) });
}

export function toolName(name: string): string {
  return printable(name).replace(/^mcp__(.+?)__/, "$1:");
}

/** A call on one line. `note` is kept whole, and the title gives way. */
export function toolHeading(mark: string, call: { name: string; title: string }, note: string, page: Page): string {
  const heading = `${mark} ${bold(toolName(call.name))} ${printable(oneLine(call.title, page.columns))}`.trimEnd();
  return note ? `${clip(heading, page.columns - width(note) - 2)}  ${note}` : clip(heading, page.columns);
}

/** The lines that a terminal would be left showing: a progress bar rewrites its line after a carriage return. */
export function outputLines(text: string): string[] {
  const lines = text
    .trimEnd()
    .split("\n")
    .map((line) => line.trimEnd());
  return text.trim() ? lines.map((line) => printable(line.slice(line.lastIndexOf("\r") + 1))) : [];
}

export function renderOutput(lines: string[], page: Page, maxLines = Infinity): string[] {
  const gutter = muted(GUTTER);
  if (maxLines === Infinity) {
    return lines.flatMap((line) => wrap(line, page.columns, { first: gutter, rest: gutter, exact: true }));
  }
  const row = (line: string): string => muted(clip(GUTTER + expandTabs(line), page.columns));
  if (lines.length <= maxLines + 1) return lines.map(row);
  // An error is usually named near the start, and the verdict comes at the end.
  const [head, tail] = [lines.slice(0, maxLines >> 1), lines.slice((maxLines >> 1) - maxLines)];
  return [...head.map(row), gutter + moreLines(lines.length - maxLines), ...tail.map(row)];
}

function renderResult({ tool, message }: ResultDraft, page: Page, full: boolean): string[] {
  const [{ content, is_error: failed }] = message.content;
  const { toolPreviewLines, diffPreviewLines } = page.limits;
  const heading = (note = ""): string => toolHeading(failed ? red("✗") : green("●"), tool, note, page);
  if (tool.diff && !failed) {
    const maxLines = full ? Infinity : diffPreviewLines;
    return [heading(describeChanges(tool.diff)), ...renderDiff(tool.diff, page, { maxLines })];
  }
  const lines = outputLines(textOf(content));
  // A short failure is a sentence that says why, and must not be cut.
  const isReason = failed && lines.length <= 2 && lines.join("").length < page.columns * toolPreviewLines;
  if (full) return [heading(), ...renderOutput(lines, page)];
  if (isReason) return [heading(), ...wrap(lines.join("\n"), page.columns, { first: GUTTER, rest: GUTTER }).map(muted)];
  if (!failed && SILENT_TOOLS.has(tool.name)) return [heading()];
  if (!failed && STARTED_TASK.test(`${lines[0]}`)) return [heading(muted("in the background"))];
  if (!failed && COUNTED_TOOLS.has(tool.name)) {
    return [heading(lines.length > 1 ? muted(plural(lines.length, "line")) : "")];
  }
  return [heading(), ...renderOutput(lines, page, toolPreviewLines)];
}

/** An entry as the conversation shows it, or in `full` as Ctrl+O does. Most kinds show nothing. */
export function renderEntry(entry: Entry, page: Page, full: boolean): string[] {
  if (isResult(entry)) return renderResult(entry, page, full);
  if (isPrompt(entry)) return renderPrompt(promptText(entry), page, full);
  if (entry.type === "compaction") {
    const notice = renderNotice("info", `Compacted ${tokenCount(entry.preTokens)} tokens into a summary.`, page);
    return full ? [...notice, "", ...renderMarkdown(entry.summary, page)] : notice;
  }
  if (entry.type === "attachment" && entry.attachment.kind === "user-shell" && full) {
    return renderOutput(outputLines(entry.attachment.text), page);
  }
  if (entry.type !== "assistant") return [];
  const blocks = entry.message.content.map((block) => {
    if (block.type === "text") return renderMarkdown(block.text, page);
    return block.type === "thinking" && block.thinking && full ? renderThinking(block.thinking, page) : [];
  });
  return blocks.flatMap((rows) => (rows.length > 0 ? ["", ...rows] : [])).slice(1);
}
