import { oneLine, printable } from "@rein/core";
import type { Todo } from "@rein/tools/todo-write";
import type { Page } from "../text/markdown.ts";
import { accent, bold, green, muted, struck } from "../text/style.ts";

/** The list around the item in hand. */
export function renderTodos(todos: Todo[], { columns, limits }: Page): string[] {
  const current = todos.findIndex(({ status }) => status !== "completed");
  const start = Math.max(0, Math.min(current - 1, todos.length - limits.listRows));
  const rows = todos.slice(start, start + limits.listRows).map(({ content, status }) => {
    const text = printable(oneLine(content, columns));
    if (status === "completed") return `  ${green("✓")} ${muted(struck(text))}`;
    return status === "in_progress" ? `  ${accent("▸")} ${bold(text)}` : `  ${muted("○")} ${text}`;
  });
  return rows.length < todos.length ? [...rows, muted(`    and ${todos.length - rows.length} more`)] : rows;
}
