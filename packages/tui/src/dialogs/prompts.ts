import { Input } from "@earendil-works/pi-tui/dist/components/input.js";
import { fuzzyFilter } from "@earendil-works/pi-tui/dist/fuzzy.js";
import { printable } from "@rein/core";
import { pad, revealed, width, wrap } from "../text/layout.ts";
import { accent, bold, muted, plain, type Style } from "../text/style.ts";
import { type ListItem, moveSelection, renderList } from "./list.ts";
import { type Panel, panelRenderer, panelRoom } from "./panel.ts";
import type { Exchange } from "./queue.ts";

export interface Option<Value> extends ListItem {
  value: Value;
}

interface Choices<Value> extends Panel {
  options: Option<Value>[];
  selected?: number;
}

export function cancels(key: string): boolean {
  return key === "escape" || key === "ctrl+c";
}

/** One of a few numbered options, each shown in full. Undefined if the person cancels. */
export async function choose<Value>(exchange: Exchange, choices: Choices<Value>): Promise<Value | undefined> {
  return (await menu(exchange, choices, false))?.[0];
}

export function chooseSeveral<Value>(exchange: Exchange, choices: Choices<Value>): Promise<Value[] | undefined> {
  return menu(exchange, choices, true);
}

function menu<Value>(
  { stage, show }: Exchange,
  choices: Choices<Value>,
  several: boolean,
): Promise<Value[] | undefined> {
  const { options } = choices;
  const panel = panelRenderer(stage, choices);
  const labelWidth = Math.max(...options.map(({ label, detail }) => (detail ? width(revealed(label)) : 0)));
  const ticked = new Set<number>();
  let selected = Math.max(0, choices.selected ?? 0);

  function renderOption({ label, detail }: ListItem, index: number, focused: boolean): string[] {
    const current = focused && index === selected;
    const box = several ? (ticked.has(index) ? "[x] " : "[ ] ") : "";
    const first = `${current ? accent("❯") : " "} ${muted(`${index + 1}.`)} ${box}`;
    const name = current ? accent(bold(revealed(label))) : (focused ? plain : muted)(revealed(label));
    const note = muted(revealed(detail ?? ""));
    const beside = `${pad(name, labelWidth)}  ${note}`;
    const fits = width(first + beside) <= stage.columns;
    return wrap(!note ? name : fits ? beside : `${name}\n${note}`, stage.columns, { first });
  }

  /** On a short screen, as many as fit around the selected one. */
  function renderOptions(focused: boolean): string[] {
    const drawn = options.map((option, index) => renderOption(option, index, focused));
    const room = Math.max(drawn[selected]?.length ?? 1, panelRoom(stage) - 1);
    const start = Math.max(0, drawn.slice(0, selected + 1).flat().length - room);
    return drawn.flat().slice(start, start + room);
  }

  return show((answer) => ({
    hint: `${several ? "Space to tick · Enter to confirm" : "Enter to choose"} · Esc to cancel`,
    render: (focused) => panel(renderOptions(focused)),
    handle({ name }) {
      if (cancels(name)) return answer(undefined);
      const numbered = /^[1-9]$/.test(name) && Number(name) <= options.length;
      selected = numbered ? Number(name) - 1 : (moveSelection(name, selected, options.length, 1) ?? selected);
      if (several && (numbered || name === "space")) {
        if (!ticked.delete(selected)) ticked.add(selected);
      } else if (numbered || name === "enter") {
        if (ticked.size === 0) ticked.add(selected);
        answer(options.filter((_, index) => ticked.has(index)).map(({ value }) => value));
      }
    },
  }));
}

export function textField(prompt: string, placeholder = ""): Input {
  const field = new Input({ prompt, placeholder, placeholderStyle: muted });
  field.focused = true;
  return field;
}

/** One item of a long list, narrowed by typing. */
export function pick<Value>({ stage, show }: Exchange, choices: Choices<Value>): Promise<Value | undefined> {
  const panel = panelRenderer(stage, choices);
  const query = textField("  ", "Type to search");
  const { listRows } = stage.limits;
  let matches = choices.options;
  let selected = Math.max(0, choices.selected ?? 0);
  return show((answer) => ({
    hint: "Enter to choose · Esc to close",
    render() {
      const height = Math.min(listRows + 1, panelRoom(stage) - 1);
      const list = matches.length > 0 ? renderList(matches, selected, stage.columns, height) : [muted("  No match")];
      return panel([...query.render(stage.columns - 1), ...stage.gap, ...list]);
    },
    handle({ name, data }) {
      if (cancels(name)) return answer(undefined);
      if (name === "enter") return matches.length > 0 ? answer(matches[selected]?.value) : undefined;
      const moved = moveSelection(name, selected, matches.length, listRows);
      selected = moved ?? 0;
      if (moved !== undefined) return;
      query.handleInput(data);
      matches = search(choices.options, query.getValue());
    },
  }));
}

/** Items that hold the words as typed keep their order. Looser matches count only if there are none. */
function search<Item extends ListItem>(items: Item[], query: string): Item[] {
  const words = query.toLowerCase().split(/\s+/);
  const exact = items.filter(({ label, detail = "" }) => {
    const text = `${label} ${detail}`.toLowerCase();
    return words.every((word) => text.includes(word));
  });
  return exact.length > 0 ? exact : fuzzyFilter(items, query, ({ label }) => label);
}

/** One line of text. Undefined if the person cancels. */
export function askText(
  { stage, show }: Exchange,
  question: Panel & { placeholder?: string },
): Promise<string | undefined> {
  const panel = panelRenderer(stage, question);
  const field = textField("❯ ", printable(question.placeholder ?? ""));
  return show((answer) => ({
    hint: "Enter to confirm · Esc to cancel",
    render: () => panel(field.render(stage.columns - 1)),
    handle({ name, data }) {
      if (cancels(name)) answer(undefined);
      else if (name === "enter") answer(printable(field.getValue()).trim());
      else field.handleInput(data);
    },
  }));
}

/** Holds the screen until `work` is done. Undefined if the person gives up first. */
export function waitFor<Result>({ show }: Exchange, label: string, work: Promise<Result>): Promise<Result | undefined> {
  const givenUp = show<undefined>((answer) => ({
    hint: "Esc to cancel",
    render: () => [accent(`  ${label}…`)],
    handle: ({ name }) => cancels(name) && answer(undefined),
  }));
  return Promise.race([work, givenUp]);
}

/** A dialog's body of plain text from anywhere. */
export function paragraph(text: string, style?: Style): (columns: number) => string[] {
  return (columns) => wrap(printable(text), columns, { first: "  ", style });
}
