import type { Agent } from "@rein/agent/agent";
import type { Listener } from "@rein/agent/runtime";
import { type AgentEvent, type HookRun, isResult, type JsonObject, type Session, type Task } from "@rein/core";
import { complain } from "../output.ts";
import type { RunFlags } from "../run-flags.ts";
import { apiErrorMessage, denialMessage, replyMessages, toolResultMessage } from "./entry-messages.ts";
import { initMessage } from "./init-message.ts";
import { resultMessage } from "./result-message.ts";
import { stamped, systemMessage } from "./wire.ts";

type EventOf<Type extends AgentEvent["type"]> = Extract<AgentEvent, { type: Type }>;

/** Turns the agent's events into stream-json messages. */
export function streamListener(agent: Agent, flags: RunFlags, write: (message: JsonObject) => void): Listener {
  let reportedMode = agent.session.mode;
  return (event, session) => {
    if (event.type === "notice") complain(`rein: ${event.text}`);
    const messages = [
      ...(session.subagent ? [] : mainMessages(event, agent, flags)),
      ...commonMessages(event, session, agent, flags),
    ];
    if (agent.session.mode !== reportedMode) {
      reportedMode = agent.session.mode;
      messages.push(systemMessage("status", { status: null, permissionMode: reportedMode }));
    }
    for (const message of messages) write(stamped(message, agent));
  };
}

function mainMessages(event: AgentEvent, agent: Agent, flags: RunFlags): JsonObject[] {
  switch (event.type) {
    case "turn_start":
      return [initMessage(agent)];
    case "turn_end": {
      const { end } = event.result;
      const result = resultMessage(event.result, agent);
      return end.apiError ? [apiErrorMessage(end, agent.session.model.id), result] : [result];
    }
    case "stream":
      return flags.includePartialMessages
        ? [{ type: "stream_event", event: event.event, parent_tool_use_id: null }]
        : [];
    case "status":
      return event.status === "requesting" ? [] : [systemMessage("status", { status: event.status })];
    case "reset":
      return [{ type: "conversation_reset", new_conversation_id: agent.session.transcript.sessionId }];
    case "entry": {
      const { entry } = event;
      if (entry.type !== "compaction") return [];
      const compact_metadata = { trigger: entry.trigger, pre_tokens: entry.preTokens };
      return [systemMessage("compact_boundary", { compact_metadata, uuid: entry.uuid })];
    }
    default:
      return [];
  }
}

/** What subagents report too. */
function commonMessages(event: AgentEvent, session: Session, agent: Agent, flags: RunFlags): JsonObject[] {
  switch (event.type) {
    case "entry":
      return entryMessages(event, session, agent, flags);
    case "retry":
      return [
        systemMessage("api_retry", {
          attempt: event.attempt,
          max_retries: event.maxRetries,
          retry_delay_ms: event.delayMs,
          error_status: event.error.status ?? null,
          error: event.error.kind,
        }),
      ];
    case "task":
      return [taskMessage(event.task)];
    case "hook_start":
      return flags.includeHookEvents ? [systemMessage("hook_started", hookFields(event.hook))] : [];
    case "hook_end": {
      const { hook, stdout, stderr, outcome, exitCode: exit_code } = event;
      const fields = { ...hookFields(hook), stdout, stderr, output: stdout + stderr, outcome, exit_code };
      return flags.includeHookEvents ? [systemMessage("hook_response", fields)] : [];
    }
    default:
      return [];
  }
}

function entryMessages(
  { entry, outcome }: EventOf<"entry">,
  { subagent }: Session,
  agent: Agent,
  flags: RunFlags,
): JsonObject[] {
  const origin = {
    parent_tool_use_id: subagent?.toolUseId ?? null,
    agent_id: subagent?.id,
    subagent_type: subagent?.definition.name,
  };
  if (entry.type === "assistant") {
    const withText = !subagent || flags.forwardSubagentText === true;
    return replyMessages(entry, withText).map((message) => ({ ...message, ...origin }));
  }
  if (!isResult(entry)) return [];
  const result = { ...toolResultMessage(entry, outcome, agent.runtime.config.limits.streamLineMaxBytes), ...origin };
  return outcome?.denied ? [{ ...denialMessage(outcome), agent_id: subagent?.id }, result] : [result];
}

function taskMessage({ id, kind, description, toolUseId, status, outputFile }: Task): JsonObject {
  const task = { task_id: id, tool_use_id: toolUseId, task_type: kind === "shell" ? "local_bash" : "local_agent" };
  if (status === "running") return systemMessage("task_started", { ...task, description });
  const summary = `${description}: ${status}`;
  return systemMessage("task_notification", { ...task, status, output_file: outputFile, summary });
}

function hookFields({ id, name, event }: HookRun): JsonObject {
  return { hook_id: id, hook_name: name, hook_event: event };
}
