import { reject } from "./api-error.ts";
import { isThinking, type RequestBody } from "./messages.ts";
import { digest, partsOf } from "./prefix.ts";

export const UNBOUND_SIGNATURE = "scripted-signature";

/**
 * Checks every thinking block against the conversation before it, and returns a signer for the next one.
 * A signature holds the model, the prefix, the thinking block before it and its own text, so the server keeps no state.
 */
export function verifyThinking(body: RequestBody): (thinking: string) => string {
  const dropsMismatches = body.thinking?.block_binding?.prefix_mismatch_behavior === "drop_block";
  const model = digest(body.model);
  let prefix = "";
  let previous = "";
  for (const { section, block } of partsOf(body)) {
    if (!isThinking(block)) prefix = digest(prefix, section, JSON.stringify(block, sortKeys));
    if (block.type !== "thinking") continue;

    const [signedModel, signedPrefix, signedPrevious, signedText] = (block.signature ?? "").split(".");
    if (!signedText) reject("Invalid `signature` in `thinking` block");
    // The service silently drops another model's thinking.
    if (signedModel !== model) continue;
    if (signedText !== digest(block.thinking ?? "")) reject("`thinking` blocks cannot be modified.");
    // Thinking may be removed from the start of the history, but not from its middle.
    const isBound = signedPrefix === prefix && (previous === "" || signedPrevious === previous);
    if (isBound) previous = digest(block.signature ?? "");
    else if (!dropsMismatches) {
      reject("Invalid `signature` in `thinking` block. The block is bound to a different conversation.");
    }
  }
  return (thinking) => [model, prefix, previous, digest(thinking)].join(".");
}

function sortKeys(_key: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}
