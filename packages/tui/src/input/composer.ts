import { Editor, type EditorTheme } from "@earendil-works/pi-tui/dist/components/editor.js";
import type { TUI } from "@earendil-works/pi-tui/dist/tui.js";
import { lazy, printable } from "@rein/core";
import { moveSelection, renderList } from "../dialogs/list.ts";
import type { Stage } from "../stage.ts";
import { CURSOR } from "../terminal/screen.ts";
import type { Key } from "../terminal/tty.ts";
import { rule } from "../text/layout.ts";
import { accent, bold, magenta, muted, plain } from "../text/style.ts";
import { type CommandSummary, type Completion, completeCommand, completeMention } from "./completion.ts";
import { FileIndex } from "./file-index.ts";
import type { PromptHistory } from "./history.ts";

/** The editor turns tabs into spaces, which would break a pasted Makefile, so it holds this sign in their place. */
const TAB_SIGN = "␉";

/** pi-tui's editor, with the count of hidden rows in place of each border. */
class BareEditor extends Editor {
  protected override renderTopBorder(_width: number, hidden: number): string {
    return hidden > 0 ? `↑ ${hidden} more` : "";
  }

  protected override renderBottomBorder(_width: number, hidden: number): string {
    return hidden > 0 ? `↓ ${hidden} more` : "";
  }
}

export interface ComposerOptions {
  history: PromptHistory;
  commands(): CommandSummary[];
  submit(text: string): void;
}

/** The draft: editing, history and completion. */
export class Composer {
  private readonly editor: Editor;
  private readonly files: FileIndex;
  private readonly loadHistory: () => void;
  private completion?: Completion;
  private selected = 0;

  constructor(
    private readonly stage: Stage,
    private readonly options: ComposerOptions,
  ) {
    // The editor asks its host for nothing but the screen's height and a redraw.
    const host = { terminal: stage.tty, requestRender: () => stage.screen.update() } as unknown as TUI;
    this.editor = new BareEditor(host, { borderColor: plain } as EditorTheme);
    this.editor.focused = true;
    this.editor.onSubmit = (text) => {
      this.editor.addToHistory(text);
      if (text) options.submit(text.replaceAll(TAB_SIGN, "\t"));
    };
    this.files = new FileIndex(stage.config, () => {
      if (this.completion) this.complete();
      stage.screen.update();
    });
    this.loadHistory = lazy(() => {
      for (const text of options.history.read().reverse()) this.editor.addToHistory(editable(text));
    });
  }

  get text(): string {
    return this.editor.getExpandedText().replaceAll(TAB_SIGN, "\t");
  }

  set text(text: string) {
    this.editor.setText(editable(text));
    this.completion = undefined;
  }

  get isEmpty(): boolean {
    return this.editor.getText() === "";
  }

  get isCompleting(): boolean {
    return (this.completion?.items.length ?? 0) > 0;
  }

  handle({ name, data }: Key): void {
    if (this.isCompleting && this.handleCompletion(name)) return;
    if (name === "up") this.loadHistory();
    this.editor.handleInput(name === "paste" ? data.replaceAll("\t", TAB_SIGN).replace(/[\x7f-\x9f]/g, "") : data);
    if (name === "up" || name === "down" || name === "paste") this.completion = undefined;
    else this.complete();
  }

  render(placeholder: string): string[] {
    const { columns, limits, tty } = this.stage;
    const [above = "", ...rows] = this.editor.render(columns - 2);
    const below = rows.pop();
    const isShell = this.editor.getText().startsWith("!");
    const tone = isShell ? magenta : muted;
    const lines = this.isEmpty ? [`${CURSOR}${muted(placeholder)}`] : rows.map((row) => row.trimEnd());
    // The draft, its two rules and a spare row come before the list.
    const room = tty.rows - lines.length - 3;
    return [
      rule(columns, tone(above || (isShell ? "shell" : "")), tone),
      ...lines.map((line, index) => (index === 0 ? accent(bold("❯ ")) : "  ") + line),
      rule(columns, tone(below ?? ""), tone),
      ...renderList(this.completion?.items ?? [], this.selected, columns, Math.min(room, limits.listRows + 1)),
    ];
  }

  private complete(): void {
    const { line, col } = this.editor.getCursor();
    const before = this.editor.getLines()[line]?.slice(0, col) ?? "";
    const isCommand = /^\/[^\s/]*$/.test(before) && before === this.editor.getText();
    this.completion = isCommand
      ? completeCommand(before, this.options.commands())
      : completeMention(before, this.files);
    this.selected = 0;
  }

  /** True if the key was the list's. */
  private handleCompletion(key: string): boolean {
    const { typed = "", items = [] } = this.completion ?? {};
    const moved = moveSelection(key, this.selected, items.length, this.stage.limits.listRows);
    const item = items[this.selected];
    if (moved !== undefined) this.selected = moved;
    else if (key === "escape") this.completion = undefined;
    else if (item && (key === "tab" || (key === "enter" && item.text.trimEnd() !== typed))) {
      const start = this.editor.getCursor().col - typed.length;
      while (this.editor.getCursor().col > start) this.editor.handleInput("\x7f");
      this.editor.insertTextAtCursor(printable(item.text));
      this.complete();
      return !(key === "enter" && item.runs);
    } else return false;
    return true;
  }
}

function editable(text: string): string {
  return printable(text).replaceAll("\t", TAB_SIGN);
}
