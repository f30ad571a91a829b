import type { Block } from "@rein/core";

/** Starts the signature of thinking that came from a chat-completions server. The rest is JSON. */
export const CHAT_SIGNATURE = "chat:";

export function isChatThinking(block: Block): boolean {
  return block.type === "thinking" && block.signature.startsWith(CHAT_SIGNATURE);
}
