import type { Entry, PrefixDraft } from "@rein/core";
import { wellFormed } from "./blocks.ts";
import { Edits } from "./edits.ts";
import { textTokens, toolsTokens, USER_MESSAGE } from "./estimate.ts";
import { FOLDED_STEPS, Layout } from "./layout.ts";
import { Meter } from "./meter.ts";

const NO_PREFIX: PrefixDraft = { type: "prefix", system: "", tools: [] };

/** What the model sees of a transcript. Following it costs only the new entries, unless one of them is an edit. */
export class View {
  readonly meter = new Meter();
  edits = new Edits();
  layout = new Layout(this.edits);
  prefix = NO_PREFIX;

  private followed: { live?: readonly Entry[]; prefix?: PrefixDraft } = {};
  private systemTokens = 0;
  private toolsTokens = 0;

  follow(live: readonly Entry[], prefix: PrefixDraft | undefined): this {
    let stale = live !== this.followed.live;
    if (stale) {
      this.edits = new Edits();
      this.meter.restart();
    }
    for (const entry of live.slice(this.edits.entries.length)) {
      const isEdit = this.edits.take(entry);
      this.meter.take(entry, isEdit);
      stale ||= isEdit;
      if (!stale) this.layout.add(entry, this.edits.entries.length - 1);
    }
    if (stale) this.layout = new Layout(this.edits);
    if (prefix !== this.followed.prefix) {
      this.prefix = wellFormed(prefix ?? NO_PREFIX);
      this.systemTokens = textTokens(this.prefix.system);
      this.toolsTokens = toolsTokens(this.prefix.tools);
    }
    this.followed = { live, prefix };
    return this;
  }

  /** The next request's size before calibration. */
  get estimate(): number {
    return this.systemTokens + this.toolsTokens + USER_MESSAGE + this.layout.tokens;
  }

  get tokens(): number {
    return this.meter.tokens(this.estimate);
  }

  get foldedTokens(): number {
    return this.layout.tokensBySource.get(FOLDED_STEPS) ?? 0;
  }

  /** `tokens`, shared out by the estimates, largest first. */
  breakdown(): { source: string; tokens: number }[] {
    const scale = this.tokens / this.estimate;
    const sources: [string, number][] = [
      ["system prompt", this.systemTokens],
      ["tool definitions", this.toolsTokens],
      ...this.layout.tokensBySource,
    ];
    return sources
      .filter(([, tokens]) => tokens > 0)
      .sort((a, b) => b[1] - a[1])
      .map(([source, tokens]) => ({ source, tokens: Math.round(tokens * scale) }));
  }
}
