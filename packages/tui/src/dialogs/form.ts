import { printable } from "@rein/core";
import { CURSOR } from "../terminal/screen.ts";
import { clip, pad, width } from "../text/layout.ts";
import { accent, bold, muted } from "../text/style.ts";
import { moveSelection } from "./list.ts";
import { type Panel, panelRenderer } from "./panel.ts";
import { cancels, textField } from "./prompts.ts";
import type { Exchange } from "./queue.ts";

export interface FormField {
  label: string;
  value?: string;
  placeholder?: string;
  required?: boolean;
  secret?: boolean;
}

/** Several lines of text on one screen, with an answer for each. Undefined if the person cancels. */
export function askForm({ stage, show }: Exchange, panel: Panel, fields: FormField[]): Promise<string[] | undefined> {
  const draw = panelRenderer(stage, panel);
  const rows = fields.map((field) => {
    const input = textField("");
    input.handleInput(`\x1b[200~${field.value ?? ""}\x1b[201~`);
    return { ...field, input, text: () => printable(input.getValue()).trim() };
  });
  const labelWidth = Math.max(...fields.map(({ label }) => width(label)));
  let selected = 0;

  function renderRow({ label, input, secret, placeholder = "" }: (typeof rows)[number], index: number): string {
    const name = pad(label, labelWidth);
    const room = stage.columns - labelWidth - 5;
    const value = input.getValue();
    const shown = secret ? "•".repeat(Math.min(value.length, room)) : clip(printable(value), room);
    if (index !== selected) return `  ${name}  ${shown || muted(placeholder)}`;
    const editing = value && !secret ? input.render(room).join("") : `${shown}${CURSOR}`;
    return `${accent(`❯ ${bold(name)}`)}  ${editing}${value ? "" : muted(placeholder)}`;
  }

  return show((answer) => ({
    hint: "Enter to confirm · Tab for the next line · Esc to go back",
    render: () => draw(rows.map(renderRow)),
    handle({ name, data }) {
      if (cancels(name)) return answer(undefined);
      if (name === "enter") {
        const missing = rows.findIndex(({ required, text }) => required && !text());
        if (missing < 0) answer(rows.map(({ text }) => text()));
        else selected = missing;
        return;
      }
      const moved = moveSelection({ tab: "down", "shift+tab": "up" }[name] ?? name, selected, rows.length, 1);
      if (moved === undefined) rows[selected]?.input.handleInput(data);
      else selected = moved;
    },
  }));
}
