import {
  type Block,
  isThinking,
  type Message,
  ModelError,
  type ModelRequest,
  mapText,
  type Session,
  textBlock,
  textOf,
  toBlocks,
  truncate,
  UserError,
} from "@rein/core";
import { charsIn, contentTokens, sum } from "./estimate.ts";
import type { Policy } from "./policy.ts";
import instructions from "./prompts/summary-request.md" with { type: "text" };
import { buildRequest } from "./request.ts";
import type { View } from "./view.ts";

export interface SummaryJob {
  session: Session;
  view: View;
  policy: Policy;
  signal: AbortSignal;
  /** What the user or a hook wants the summary to mind. */
  focus: string;
}

const MAX_EMPTY_REPLIES = 2;
const OMITTED = "[The oldest part of the conversation is left out here, to fit the window.]";

/** Asks for a summary with the conversation's own prefix, so that its cache is shared. */
export async function summarise({ session, view, policy, signal, focus }: SummaryJob): Promise<string> {
  const question = textBlock(
    `${instructions.trim()}${focus && `\n\nAlso follow these instructions:\n${focus}`}`.toWellFormed(),
  );
  const [first] = view.edits.entries;
  const opening = first?.type === "compaction" ? `${first.summary}\n\n${OMITTED}`.toWellFormed() : OMITTED;
  const { ratio } = view.meter;
  const { tokens } = view;
  let request = buildRequest(view, session, policy, [question]);
  const shrink = (excess: number, attempt: number): ModelRequest => {
    const share = Math.min(1, (policy.summaryTrimPercent / 100) * attempt);
    const messages =
      dropOldest(request.messages, opening, share, excess / ratio) ?? shorten(request.messages, question.text);
    return { ...request, messages };
  };
  // Some servers cut an oversized request without a word.
  if (tokens > policy.window) request = shrink(tokens - policy.window + policy.outputReserveTokens, 1);

  let emptyReplies = 0;
  for (let attempt = 1; attempt <= policy.summaryAttempts; attempt++) {
    try {
      const { message } = await session.sample(request, "compaction", signal);
      const summary = message.stop_reason === "refusal" ? "" : extractSummary(textOf(message.content));
      // Text beside a tool call is the model going on with its work, unless it is marked as the summary.
      const keptWorking =
        message.content.some(({ type }) => type === "tool_use") && !/<summary>/.test(textOf(message.content));
      if (summary && !keptWorking) return summary;
      if (++emptyReplies === MAX_EMPTY_REPLIES) break;
    } catch (error) {
      if (!(error instanceof ModelError && error.fault)) throw error;
      request =
        error.fault === "too_long"
          ? shrink(excessIn(error), attempt)
          : { ...request, messages: plain(request.messages), thinking: { type: "disabled" } };
    }
  }
  throw new UserError(
    "The model wrote no summary, so the conversation is unchanged. Try /compact again, or another model.",
  );
}

/** The summary block without the analysis. A reply may lack the tags, or be cut off inside them. */
export function extractSummary(reply: string): string {
  const text = reply.replace(/^[\s\S]*?<analysis>[\s\S]*?<\/analysis>/, (head) =>
    /^\s*<summary>/.test(head) ? head : "",
  );
  const start = text.indexOf("<summary>");
  if (start === -1) return text.replace(/<analysis>[\s\S]*/, "").trim();
  const end = text.lastIndexOf("</summary>");
  return text.slice(start + "<summary>".length, end > start ? end : undefined).trim();
}

function excessIn(error: ModelError): number {
  const [, sent = 0, allowed = 0] = /(\d+) tokens > (\d+)/.exec(error.message) ?? [];
  return Number(sent) - Number(allowed);
}

/** Drops `share` of the rounds, or more until `tokens` are gone. Undefined when only one round is left. */
function dropOldest(messages: Message[], opening: string, share: number, tokens: number): Message[] | undefined {
  const starts = messages.flatMap(({ role }, index) => (role === "assistant" ? [index] : []));
  if (starts.length < 2) return undefined;
  let count = Math.min(starts.length - 1, Math.ceil(starts.length * share));
  const sizeOf = (from = 0, to = 0): number => sum(messages.slice(from, to), ({ content }) => contentTokens(content));
  let dropped = sizeOf(0, starts[count]) - contentTokens(opening);
  for (; dropped < tokens && count < starts.length - 1; count++) dropped += sizeOf(starts[count], starts[count + 1]);
  return [{ role: "user", content: [textBlock(opening)] }, ...plain(messages.slice(starts[count]))];
}

/** Halves the largest texts, other than the question. */
function shorten(messages: Message[], question: string): Message[] {
  const blocks = messages.flatMap(({ content }): Block[] => content);
  const room = charsIn(blocks.reduce((most, block) => Math.max(most, contentTokens([block])), 1) / 2);
  const cut = (text: string): string => (text === question ? text : truncate(text, room));
  return mapBlocks(plain(messages), (block) => {
    if (block.type === "text") return [{ ...block, text: cut(block.text) }];
    if (block.type === "tool_result") return [{ ...block, content: mapText(block.content, cut) }];
    if (block.type !== "tool_use" || JSON.stringify(block.input).length <= room) return [block];
    return [{ ...block, input: { shortened: cut(JSON.stringify(block.input)) } }];
  });
}

/** Without all that a server can refuse in a changed history: thinking, media and the system role. */
function plain(messages: Message[]): Message[] {
  const asText = (block: Block): Block =>
    block.type === "image" || block.type === "document" ? textBlock(`[${block.type}]`) : block;
  const userOnly = messages.map(
    (message): Message => (message.role === "system" ? { ...message, role: "user" } : message),
  );
  return mapBlocks(userOnly, (block) => {
    if (block.type === "tool_result") return [{ ...block, content: textOf(toBlocks(block.content).map(asText)) }];
    return isThinking(block) ? [] : [asText(block)];
  });
}

function mapBlocks(messages: Message[], change: (block: Block) => Block[]): Message[] {
  return messages.map((message) => ({ ...message, content: message.content.flatMap(change) }) as Message);
}
