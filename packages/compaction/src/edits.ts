import type { ClearingDraft, Entry, ModelDraft } from "@rein/core";
import { hasMedia } from "./blocks.ts";

/** How later entries change the way that earlier ones are sent. Entries are known by their place in `entries`. */
export class Edits {
  readonly entries: Entry[] = [];
  readonly replacements = new Map<string, string>();
  /** By reply. The first of a run holds the run's text, and the others are empty. */
  readonly folds = new Map<string, string>();
  readonly withoutMedia = new Set<number>();
  model: ModelDraft | undefined;
  /** Where the last reply is. The model has not seen what follows it. */
  lastReply = -1;
  /** The first entry that is no longer sent as it was in the last request. */
  changedFrom = Infinity;

  private readonly places = new Map<string, number>();
  private readonly staleCountdowns = new Set<number>();
  private readonly voidThinking = new Set<number>();
  private allThinkingVoidBefore = 0;

  /** True if `entry` changes how earlier entries are sent. */
  take(entry: Entry): boolean {
    const place = this.entries.push(entry) - 1;
    this.places.set(entry.uuid, place);
    switch (entry.type) {
      case "assistant":
        if (entry.message.content.length === 0) return false;
        this.lastReply = place;
        this.changedFrom = Infinity;
        return false;
      case "clearing":
        return this.clear(entry);
      case "model":
        // One model cannot read another's thinking.
        if (this.model) this.allThinkingVoidBefore = place;
        this.model = entry;
        return this.rewriteFrom(0, false);
      case "prefix":
      case "undo":
        return this.rewriteFrom(0);
      case "repair":
        if (entry.fault === "media") return this.dropMedia();
        if (entry.fault === "thinking") this.allThinkingVoidBefore = place;
        else if (this.model) this.model = { ...this.model, acceptsSystemMessages: false };
        return this.rewriteFrom(0);
      default:
        return false;
    }
  }

  keepsThinking(place: number): boolean {
    return place >= this.allThinkingVoidBefore && !this.voidThinking.has(place);
  }

  keepsCountdown(place: number): boolean {
    return !this.staleCountdowns.has(place);
  }

  /** The places of the media to leave out next: what is new to the model if there is any, as the rest was accepted. */
  suspectMedia(): number[] {
    const places = this.entries.flatMap((entry, place) =>
      hasMedia(entry) && !this.withoutMedia.has(place) && !this.replacements.has(entry.uuid) ? [place] : [],
    );
    const unseen = places.filter((place) => place > this.lastReply);
    return unseen.length > 0 ? unseen : places;
  }

  private dropMedia(): boolean {
    const places = this.suspectMedia();
    for (const place of places) this.withoutMedia.add(place);
    return this.rewriteFrom(places[0] ?? Infinity);
  }

  private clear({ replacements, folds = [] }: ClearingDraft): boolean {
    for (const [uuid, text] of Object.entries(replacements)) this.replacements.set(uuid, text);
    for (const { replies, text } of folds)
      for (const [i, uuid] of replies.entries()) this.folds.set(uuid, i ? "" : text);
    const changed = [...Object.keys(replacements), ...folds.flatMap(({ replies }) => replies)];
    const first = changed.reduce((least, uuid) => Math.min(least, this.places.get(uuid) ?? least), Infinity);
    // The cache is rewritten from here anyway, so old countdowns go for nothing.
    for (let place = first; place < this.entries.length; place++) this.staleCountdowns.add(place);
    return this.rewriteFrom(first);
  }

  private rewriteFrom(first: number, voidsThinking = this.model?.bindsThinking): true {
    this.changedFrom = Math.min(this.changedFrom, first);
    if (voidsThinking) for (let place = first; place < this.entries.length; place++) this.voidThinking.add(place);
    return true;
  }
}
