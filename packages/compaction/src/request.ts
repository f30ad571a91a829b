import {
  type Block,
  type CacheControl,
  type ContentBlock,
  isThinking,
  type Message,
  type ModelRequest,
  type Session,
  textBlock,
} from "@rein/core";
import type { Policy } from "./policy.ts";
import type { View } from "./view.ts";

type Shape = Pick<Session, "model" | "effort" | "thinking">;

/**
 * The next request, with at most four cache breakpoints:
 * 1. the end of the prefix, or of the folded steps, which change least often;
 * 2. the edge of what was cleared, where the next clearing will start to rewrite;
 * 3. the end of what this request shares with the last, which may lie beyond the API's look-back;
 * 4. its own end, unless it ends in a `question` that no later request repeats.
 */
export function buildRequest(view: View, shape: Shape, policy: Policy, question?: ContentBlock[]): ModelRequest {
  const { layout, prefix } = view;
  const system = /\S/.test(prefix.system) ? [textBlock(prefix.system)] : [];
  const { model, effort, thinking } = shape;
  const request = { model, effort, thinking, system, tools: prefix.tools, messages: layout.messages(question) };
  const { cache } = policy;
  if (!cache) return request;

  if (layout.foldEnd === undefined) {
    if (system.length > 0) request.system = marked(system, cache);
    else
      request.tools = prefix.tools.map((tool, i, all) =>
        i === all.length - 1 ? { ...tool, cache_control: cache } : tool,
      );
  }
  const lastRequestEnd = (layout.rounds.at(-1)?.message ?? 0) - 1;
  const sharedEnd = Math.min(lastRequestEnd, layout.messageEndingBefore(view.edits.changedFrom));
  const end = question ? undefined : request.messages.length - 1;
  const edge = layout.firstRoundToClear(policy.clearSmallResultTokens)?.message;
  for (const index of [layout.foldEnd, edge, sharedEnd, end]) {
    if (index !== undefined) markMessage(request.messages, index, cache);
  }
  return request;
}

function markMessage(messages: Message[], at: number, cache: CacheControl): void {
  const index = messages[at]?.role === "system" ? at - 1 : at;
  const message = messages[index];
  if (message) messages[index] = { ...message, content: marked<Block>(message.content, cache) } as Message;
}

function marked<Kind extends Block>(blocks: Kind[], cache: CacheControl): Kind[] {
  const last = blocks.findLastIndex((block) => !isThinking(block));
  return blocks.map((block, index) => (index === last ? { ...block, cache_control: cache } : block));
}
