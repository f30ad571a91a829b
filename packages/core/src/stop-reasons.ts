import { type AssistantBlock, type AssistantMessage, isBlankText, isThinking } from "./messages.ts";
import { ModelError } from "./model.ts";
import { TurnEnd } from "./turn.ts";

/** What to keep of a reply, and how to go on from it. */
export type Disposition = { keep: AssistantBlock[] } & (
  | { next: "tools" | "finish" | "resend" }
  /** `failure` ends the turn once nudging has been tried too often. */
  | { next: "nudge"; nudge: string; failure: TurnEnd; compact?: boolean }
  | { next: "fail"; failure: TurnEnd }
);

const CUT_OFF =
  "Your reply hit a length limit, and none of its tool calls ran. Go on from where it stopped, in smaller pieces.";

export function dispose(message: AssistantMessage): Disposition {
  const blocks = message.content.filter((block) => !isBlankText(block));
  const paused = message.stop_reason === "pause_turn" || message.stop_reason === "compaction";
  const keep = withoutTrailingThinking(paused ? blocks : beforeOpenServerCall(blocks));
  switch (message.stop_reason) {
    case null:
      return { keep: beforeCalls(blocks), next: "fail", failure: new TurnEnd("interrupted", "Interrupted.") };
    case "refusal":
      return { keep: [], next: "fail", failure: refusal(message) };
    case "schema_enforcement_failed":
      return nudge([], "Your reply did not fit the required schema and was discarded. Try again.", "fit the schema");
    case "max_tokens":
      return { keep: beforeCalls(blocks), next: "nudge", nudge: CUT_OFF, failure: outputLimit() };
    case "model_context_window_exceeded":
      return { ...nudge(beforeCalls(blocks), CUT_OFF, "fit the context window"), compact: true };
    case "server_timeout":
      return nudge(beforeCalls(blocks), CUT_OFF, "finish before the server's time limit");
  }
  // Some servers say `end_turn` beside tool calls, so the content decides.
  if (keep.some((block) => block.type === "tool_use")) return { keep, next: "tools" };
  if (keep.length === 0) return nudge([], "Your reply was empty. Go on, or say that you are done.", "say anything");
  return { keep, next: paused ? "resend" : "finish" };
}

function nudge(keep: AssistantBlock[], text: string, failedTo: string): Disposition & { next: "nudge" } {
  const failure = new TurnEnd("model_error", `The model's replies did not ${failedTo}. Try again, or another model.`);
  return { keep, next: "nudge", nudge: text, failure };
}

function outputLimit(): TurnEnd {
  const text = "The model keeps hitting its output limit. Raise CLAUDE_CODE_MAX_OUTPUT_TOKENS, or ask for less.";
  return new TurnEnd("model_error", text, new ModelError(text, { kind: "max_output_tokens" }));
}

function refusal({ stop_details: details }: AssistantMessage): TurnEnd {
  const why = [details?.category, details?.explanation].filter(Boolean).join(": ");
  return new TurnEnd("model_error", `The model declined${why && ` (${why})`}. Rephrase, or try another model.`);
}

/** An unfinished reply's calls may be cut short, and thinking after a dropped block would no longer verify. */
function beforeCalls(blocks: AssistantBlock[]): AssistantBlock[] {
  const firstCall = blocks.findIndex((block) => block.type === "tool_use" || block.type === "server_tool_use");
  return withoutTrailingThinking(firstCall === -1 ? blocks : blocks.slice(0, firstCall));
}

/** A gateway may start a tool of its own and never finish it, and the API refuses a history that holds such a call. */
function beforeOpenServerCall(blocks: AssistantBlock[]): AssistantBlock[] {
  const answered = new Set(blocks.map((block) => "tool_use_id" in block && block.tool_use_id));
  const open = blocks.findIndex((block) => block.type === "server_tool_use" && !answered.has(block.id));
  return open === -1 ? blocks : blocks.slice(0, open);
}

function withoutTrailingThinking(blocks: AssistantBlock[]): AssistantBlock[] {
  return blocks.slice(0, blocks.findLastIndex((block) => !isThinking(block)) + 1);
}
