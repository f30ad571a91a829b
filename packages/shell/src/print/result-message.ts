import type { Agent } from "@rein/agent/agent";
import type { EndReason, JsonObject, TurnResult } from "@rein/core";
import { wireToolName } from "./wire.ts";

/** Every other ending is `success`, with `is_error` set unless the turn ended as it was meant to. */
const ERROR_SUBTYPES: Partial<Record<EndReason, string>> = {
  max_turns: "error_max_turns",
  budget_exhausted: "error_max_budget_usd",
  structured_output_retry_exhausted: "error_max_structured_output_retries",
  interrupted: "error_during_execution",
  failed: "error_during_execution",
};

export function isFailure({ end }: TurnResult): boolean {
  return end.reason !== "completed" && end.reason !== "hook_stopped";
}

/** The answer, or why there is none. */
export function resultText({ end, text }: TurnResult): string {
  return end.reason === "completed" ? text : end.message || text;
}

export function resultMessage(result: TurnResult, { runtime }: Agent): JsonObject {
  const { end } = result;
  const errorSubtype = ERROR_SUBTYPES[end.reason];
  const success = {
    result: resultText(result),
    structured_output: runtime.structuredOutput.value,
    api_error_status: end.apiError?.status,
  };
  return {
    type: "result",
    subtype: errorSubtype ?? "success",
    is_error: isFailure(result),
    ...(errorSubtype ? { errors: [end.message] } : success),
    duration_ms: result.durationMs,
    duration_api_ms: result.apiDurationMs,
    num_turns: result.rounds,
    stop_reason: result.stopReason,
    terminal_reason: terminalReason(result),
    total_cost_usd: runtime.spending.total("costUSD"),
    usage: result.usage,
    modelUsage: runtime.spending.byModel,
    permission_denials: result.denials.map(({ toolName, toolUseId, input }) => ({
      tool_name: wireToolName(toolName),
      tool_use_id: toolUseId,
      tool_input: input,
    })),
  };
}

function terminalReason({ end, stopReason }: TurnResult): string | undefined {
  if (end.reason === "interrupted") return stopReason === "tool_use" ? "aborted_tools" : "aborted_streaming";
  return end.reason === "failed" ? undefined : end.reason;
}
