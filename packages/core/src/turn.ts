import type { JsonObject, StopReason, Usage } from "./messages.ts";
import type { ModelError } from "./model.ts";

export type EndReason =
  | "completed"
  | "interrupted"
  | "max_turns"
  | "budget_exhausted"
  | "api_error"
  | "model_error"
  | "prompt_too_long"
  | "blocking_limit"
  | "hook_stopped"
  | "structured_output_retry_exhausted"
  | "failed";

/** Why a turn ended. Throw one, or pass one to `Session.halt`, to end the turn from anywhere inside it. */
export class TurnEnd extends Error {
  constructor(
    readonly reason: EndReason,
    message = "",
    readonly apiError?: ModelError,
  ) {
    super(message);
  }
}

export interface Denial {
  toolName: string;
  toolUseId: string;
  input: JsonObject;
}

export interface TurnResult {
  end: TurnEnd;
  /** The last reply's text, or a local command's output. */
  text: string;
  stopReason: StopReason | null;
  rounds: number;
  toolCalls: number;
  durationMs: number;
  apiDurationMs: number;
  /** This conversation's requests in this turn, without those of subagents. */
  usage: Usage;
  denials: Denial[];
}
