import { oneLine, printable } from "@rein/core";
import type { App } from "../app.ts";
import { table, wrap } from "../text/layout.ts";
import { accent, bold, muted } from "../text/style.ts";
import { allCommands } from "./index.ts";

const KEYS = [
  ["Enter", "Send; during a turn, steer it"],
  ["Tab", "Complete; during a turn, queue a follow-up"],
  ["Ctrl+J, \\ Enter", "New line (Shift+Enter and Alt+Enter too)"],
  ["Esc", "Stop the turn; twice, clear the draft or rewind"],
  ["Shift+Tab", "Change the permission mode"],
  ["/  @  !", "A command, a file, a shell command"],
  ["Up, Ctrl+R", "Earlier prompts, and a search of them"],
  ["Ctrl+O", "The whole transcript"],
  ["Ctrl+B", "Move the running command to the background"],
  ["Ctrl+G", "Write the draft in $EDITOR"],
  ["Ctrl+T", "Hide or show the checklist"],
  ["Ctrl+D", "Quit"],
] as const;

export function run({ stage, agent }: App): void {
  const names = allCommands(agent).map(({ name }) => `/${printable(oneLine(name, stage.columns))}`);
  stage.print([
    bold("  Keys"),
    ...table(KEYS, stage.columns, accent),
    "",
    `${bold("  Commands")}  ${muted("Type / to see what each does")}`,
    ...wrap(names.sort().join("  "), stage.columns, { first: "  " }),
  ]);
}
