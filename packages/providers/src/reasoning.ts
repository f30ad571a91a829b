import type { JsonObject } from "@rein/core";

/** What a chat-completions server needs to be given back, kept in the signature of a thinking block. */
export interface ChatReasoning {
  model: string;
  field?: "reasoning" | "reasoning_content";
  /** OpenRouter's `reasoning_details`. */
  details?: JsonObject[];
  /** By call id, the `extra_content` in which Gemini signs its reasoning. */
  callExtras?: JsonObject;
}

const PREFIX = "chat-1:";

export function writeSignature(reasoning: ChatReasoning): string {
  return PREFIX + JSON.stringify(reasoning);
}

export function isChatSignature(signature: string): boolean {
  return signature.startsWith(PREFIX);
}

export function readSignature(signature: string): ChatReasoning | undefined {
  return isChatSignature(signature) ? JSON.parse(signature.slice(PREFIX.length)) : undefined;
}
