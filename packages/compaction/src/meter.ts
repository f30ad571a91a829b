import { type Entry, inputTokens, type ReplyDraft } from "@rein/core";
import { reminderBlock } from "./blocks.ts";
import { contentTokens, USER_MESSAGE } from "./estimate.ts";

interface Sizes {
  billed: number;
  estimated: number;
}

/** The weight of the assumption that estimates are right, so that one small sample cannot swing the ratio. */
const PRIOR_TOKENS = 1000;
/** Beyond this factor, a difference comes from something other than the tokenizer. */
const PLAUSIBLE_FACTOR = 5;

/** Counts from the last reply's real usage, and learns for each model how far off the estimates are. */
export class Meter {
  private readonly samples = new Map<string, Sizes>();
  private model = "";
  /** The conversation up to the end of the last reply. */
  private anchor: Sizes | undefined;
  private requestEstimate: number | undefined;
  private edited = false;

  /** Billed tokens for each estimated one. */
  get ratio(): number {
    const { billed = 0, estimated = 0 } = this.samples.get(this.model) ?? {};
    return (PRIOR_TOKENS + billed) / (PRIOR_TOKENS + estimated);
  }

  /** The real size of a request whose estimate is `estimate`. */
  tokens(estimate: number): number {
    const { billed = 0, estimated = 0 } = this.anchor ?? {};
    return Math.max(0, Math.round(billed + (estimate - estimated) * this.ratio));
  }

  /** Forgets the conversation, and keeps the calibration. */
  restart(): void {
    this.anchor = undefined;
    this.requestEstimate = undefined;
  }

  take(entry: Entry, isEdit: boolean): void {
    this.edited ||= isEdit;
    if (entry.type === "model") this.model = entry.id;
    else if (entry.type === "assistant" && !entry.purpose) this.takeReply(entry);
    else if (entry.type === "attachment" && entry.estimate !== undefined) {
      this.requestEstimate = entry.estimate + contentTokens([reminderBlock(entry.attachment)]);
    }
  }

  private takeReply({ message: { usage, content } }: ReplyDraft): void {
    const billed = inputTokens(usage);
    const estimated = this.requestEstimate;
    this.requestEstimate = undefined;
    // Some servers report no usage.
    if (estimated === undefined || !billed) return;
    if (this.anchor && !this.edited) this.learn(billed - this.anchor.billed, estimated - this.anchor.estimated);
    this.edited = false;
    this.anchor = { billed, estimated };
    if (content.length === 0) return;
    this.anchor.billed += usage.output_tokens + USER_MESSAGE;
    this.anchor.estimated += contentTokens(content) + USER_MESSAGE;
  }

  private learn(billed: number, estimated: number): void {
    if (billed * PLAUSIBLE_FACTOR <= estimated || estimated * PLAUSIBLE_FACTOR <= billed) return;
    const before = this.samples.get(this.model) ?? { billed: 0, estimated: 0 };
    this.samples.set(this.model, { billed: before.billed + billed, estimated: before.estimated + estimated });
  }
}
