import type { StreamEvent } from "@rein/core";
import type { Stage } from "../stage.ts";
import { duration } from "../text/layout.ts";
import { MarkdownStream } from "../text/markdown.ts";
import { italic, muted } from "../text/style.ts";
import { renderThinking } from "./blocks.ts";

const THINKING_ROWS = 3;

/** One reply as it streams: finished lines go to the scrollback, and the rest is drawn live. */
export class StreamingReply {
  /** Whether any of its text has been printed. */
  printed = false;
  /** The tool whose arguments are arriving. */
  preparing?: string;
  private text?: { markdown: MarkdownStream; begun: boolean };
  private thought?: { text: string; startedAt: number };

  constructor(private readonly stage: Stage) {}

  get isThinking(): boolean {
    return this.thought !== undefined;
  }

  /** Whether the live rows go on from the last printed ones, with no gap. */
  get continues(): boolean {
    return this.text?.begun === true;
  }

  take(event: StreamEvent): void {
    if (event.type === "content_block_start") {
      const block = event.content_block;
      this.endBlock();
      if (block.type === "text") this.write(block.text);
      else if (block.type === "thinking") this.thought = { text: block.thinking, startedAt: Date.now() };
      else if (block.type === "tool_use") this.preparing = block.name;
    } else if (event.type === "content_block_delta") {
      const { delta } = event;
      if (delta.type === "text_delta") this.write(delta.text);
      else if (delta.type === "thinking_delta" && this.thought) this.thought.text += delta.thinking;
    }
  }

  render(): string[] {
    const { stage, thought } = this;
    if (!thought?.text.trim()) return this.text?.markdown.preview() ?? [];
    const latest = thought.text.slice(-stage.columns * (THINKING_ROWS + 1)).replace(/\s+/g, " ");
    return renderThinking(latest, stage).slice(-THINKING_ROWS);
  }

  endBlock(): void {
    const { stage, thought } = this;
    if (thought) {
      const summary = muted(italic(`∴ Thought for ${duration(Math.max(1000, Date.now() - thought.startedAt))}`));
      stage.print(stage.verbose && thought.text ? renderThinking(thought.text, stage) : [summary]);
    }
    this.commit(this.text?.markdown.end() ?? []);
    this.text = this.thought = this.preparing = undefined;
  }

  private write(text: string): void {
    this.text ??= { markdown: new MarkdownStream(this.stage), begun: false };
    this.commit(this.text.markdown.push(text));
  }

  private commit(rows: string[]): void {
    if (!this.text || rows.length === 0) return;
    if (this.text.begun) this.stage.screen.print(rows);
    else this.stage.print(rows);
    this.text.begun = this.printed = true;
  }
}
