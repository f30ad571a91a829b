import {
  type AssistantBlock,
  type Attachment,
  type ContentBlock,
  type Entry,
  isBlankText,
  isResult,
  isThinking,
  type Message,
  type ReplyDraft,
  type ResultDraft,
  type TextBlock,
  type ToolResultBlock,
  textBlock,
} from "@rein/core";
import { isCountdown, missingResult, reminderBlock, sendable, sendableOutput, wellFormed } from "./blocks.ts";
import type { Edits } from "./edits.ts";
import { contentTokens, USER_MESSAGE } from "./estimate.ts";

export interface SentResult {
  entry: Entry<ResultDraft>;
  block: ToolResultBlock;
  tokens: number;
  /** Whether a placeholder or a preview is sent in its place. */
  replaced: boolean;
}

/** One reply and the results of its calls. */
export interface Round {
  entry: Entry<ReplyDraft>;
  /** The index of the reply's message. */
  message: number;
  tokensBefore: number;
  replyTokens: number;
  calls: { recordedId: string; sentId: string; result?: SentResult }[];
}

export const FOLDED_STEPS = "folded steps";
/** The API refuses a call whose name is empty or longer, though another server may have sent one. */
const MAX_NAME_CHARS = 200;
const LOST_START = "[The start of this conversation is missing.]";

export function isClearable({ entry }: SentResult): boolean {
  return /^(?:Read|Grep|Glob|Bash|WebFetch|WebSearch|ReadMcpResourceTool|mcp__.*)$/.test(entry.tool.name);
}

export function isWholeAndClearable(result: SentResult): boolean {
  return !result.replaced && isClearable(result);
}

export function resultsOf(round: Round): SentResult[] {
  return round.calls.flatMap(({ result }) => result ?? []);
}

/** Entries laid out as well-formed messages, one entry at a time, under a fixed set of edits. */
export class Layout {
  readonly rounds: Round[] = [];
  /** By recorded call id. */
  readonly results = new Map<string, SentResult>();
  readonly tokensBySource = new Map<string, number>();
  tokens = 0;
  /** In the results that a clearing could replace. */
  clearableTokens = 0;
  /** The index of the message that holds the newest fold. */
  foldEnd: number | undefined;

  private readonly sealed: Message[] = [];
  private readonly sentIds = new Set<string>();
  private readonly messageBefore: number[] = [];
  private userBlocks: ContentBlock[] = [];
  private systemBlocks: TextBlock[] = [];
  private acceptsResults = false;
  private roundsPassed = 0;

  constructor(private readonly edits: Edits) {
    for (const [place, entry] of edits.entries.entries()) this.add(entry, place);
  }

  add(entry: Entry, place: number): void {
    this.messageBefore[place] = isResult(entry) ? this.sealed.length - 1 : this.sealed.length;
    const withoutMedia = this.edits.withoutMedia.has(place);
    if (isResult(entry)) this.addResult(entry, withoutMedia);
    else if (entry.type === "user") this.addBlocks("your messages", sendable(entry.message.content, withoutMedia));
    else if (entry.type === "compaction") this.addBlocks("compacted history", sendable(entry.content, withoutMedia));
    else if (entry.type === "assistant") this.addReply(entry, place);
    else if (entry.type === "attachment" && (!isCountdown(entry) || this.edits.keepsCountdown(place))) {
      this.addAttachment(entry.attachment, withoutMedia);
    }
  }

  /** `question` joins the last user message. */
  messages(question: ContentBlock[] = []): Message[] {
    return this.sealed.concat(this.openTurn(question));
  }

  /** The index of the message that holds the last block before the entry at `place`. */
  messageEndingBefore(place: number): number {
    return this.messageBefore[place] ?? Infinity;
  }

  /** The first round that still holds a clearable result of `tokens` or more. */
  firstRoundToClear(tokens: number): Round | undefined {
    const isLarge = (result?: SentResult): boolean =>
      !!result && isWholeAndClearable(result) && result.tokens >= tokens;
    // The newest round may still gain results, so the search never moves past it.
    for (; ; this.roundsPassed++) {
      const round = this.rounds[this.roundsPassed];
      if (round?.calls.some(({ result }) => isLarge(result))) return round;
      if (this.roundsPassed >= this.rounds.length - 1) return undefined;
    }
  }

  private openTurn(question: ContentBlock[]): Message[] {
    const calls = this.rounds.at(-1)?.calls ?? [];
    const results = calls.map(({ sentId, result }) => result?.block ?? missingResult(sentId));
    const content = [...results, ...this.userBlocks, ...question];
    const system = [...this.systemBlocks];
    // A system message may only follow a user message.
    if (content.length === 0) return system.length > 0 ? [{ role: "user", content: system }] : [];
    const user: Message = { role: "user", content };
    return system.length > 0 ? [user, { role: "system", content: system }] : [user];
  }

  private addReply(entry: Entry<ReplyDraft>, place: number): void {
    const fold = this.edits.folds.get(entry.uuid);
    if (fold !== undefined) {
      this.addBlocks(FOLDED_STEPS, sendable([textBlock(fold)], false));
      this.foldEnd = this.sealed.length;
      this.acceptsResults = false;
      return;
    }
    const keepsThinking = this.edits.keepsThinking(place);
    const blocks = entry.message.content.filter(
      (block) => !isBlankText(block) && (keepsThinking || !isThinking(block)),
    );
    if (blocks.every(isThinking)) return;

    this.sealed.push(...this.openTurn([]));
    if (this.sealed.length === 0) this.sealed.push({ role: "user", content: [textBlock(LOST_START)] });
    this.userBlocks = [];
    this.systemBlocks = [];
    this.acceptsResults = true;

    const calls: Round["calls"] = [];
    const content = wellFormed(blocks).map((block): AssistantBlock => {
      if (block.type !== "tool_use") return block;
      const sentId = this.claimId(block.id);
      calls.push({ recordedId: block.id, sentId });
      return { ...block, id: sentId, name: block.name?.slice(0, MAX_NAME_CHARS).toWellFormed() || "unnamed" };
    });
    const replyTokens = contentTokens(content) + USER_MESSAGE;
    this.rounds.push({ entry, message: this.sealed.length, tokensBefore: this.tokens, replyTokens, calls });
    this.sealed.push({ role: "assistant", content });
    this.count("replies", replyTokens);
  }

  private addResult(entry: Entry<ResultDraft>, withoutMedia: boolean): void {
    const [recorded] = entry.message.content;
    const call = this.rounds
      .at(-1)
      ?.calls.find(({ recordedId, result }) => recordedId === recorded.tool_use_id && !result);
    if (!call || !this.acceptsResults) return;
    const replacement = this.edits.replacements.get(entry.uuid);
    const content = sendableOutput(replacement ?? recorded.content, withoutMedia);
    const block: ToolResultBlock = { type: "tool_result", tool_use_id: call.sentId, content };
    if (recorded.is_error) block.is_error = true;
    call.result = { entry, block, tokens: contentTokens(content), replaced: replacement !== undefined || withoutMedia };
    this.results.set(call.recordedId, call.result);
    if (isWholeAndClearable(call.result)) this.clearableTokens += call.result.tokens;
    this.count("tool results", call.result.tokens);
  }

  private addAttachment(attachment: Attachment, withoutMedia: boolean): void {
    const reminder = reminderBlock(attachment);
    if (attachment.role === "system" && this.edits.model?.acceptsSystemMessages) {
      this.systemBlocks.push(reminder);
      this.count(attachment.kind, contentTokens([reminder]));
    } else this.addBlocks(attachment.kind, [reminder, ...sendable(attachment.media ?? [], withoutMedia)]);
  }

  private addBlocks(source: string, blocks: ContentBlock[]): void {
    this.userBlocks.push(...blocks);
    this.count(source, contentTokens(blocks));
  }

  /** Some servers repeat ids, or use characters that the API refuses. */
  private claimId(id: string): string {
    let sentId = id.replace(/[^\w-]/g, "_") || "call";
    while (this.sentIds.has(sentId)) sentId += `_${this.sentIds.size}`;
    this.sentIds.add(sentId);
    return sentId;
  }

  private count(source: string, tokens: number): void {
    this.tokens += tokens;
    this.tokensBySource.set(source, (this.tokensBySource.get(source) ?? 0) + tokens);
  }
}
