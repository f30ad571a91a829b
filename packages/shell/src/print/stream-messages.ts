import type { Agent } from "@rein/agent/agent";
import { availableTools } from "@rein/agent/toolbox";
import { type AgentEvent, type Entry, isResult, type JsonObject, type Session, type ToolOutcome } from "@rein/core";
import { credentialStatus } from "@rein/providers/credentials";
import { version } from "../../../../package.json";
import type { RunFlags } from "../run-flags.ts";
import { resultMessage, wireToolName } from "./result-message.ts";

/** The stream-json lines for one event; often none. */
export function streamMessages(event: AgentEvent, session: Session, agent: Agent, flags: RunFlags): JsonObject[] {
  const main = !session.subagent;
  const parent = { parent_tool_use_id: session.subagent?.toolUseId ?? null };
  switch (event.type) {
    case "turn_start":
      return main ? [initMessage(agent)] : [];
    case "turn_end":
      return main ? [resultMessage(event.result, agent)] : [];
    case "stream":
      return flags.includePartialMessages && main ? [{ type: "stream_event", event: event.event, ...parent }] : [];
    case "entry": {
      const messages = entryMessages(event.entry, event.outcome, main || flags.forwardSubagentText === true);
      return messages.map((message) => ({ ...message, ...parent }));
    }
    case "retry":
      return [
        {
          type: "system",
          subtype: "api_retry",
          attempt: event.attempt,
          max_retries: event.maxRetries,
          retry_delay_ms: event.delayMs,
          error_status: event.error.status ?? null,
          error: event.error.kind,
        },
      ];
    case "status":
      return main && event.status !== "requesting" ? [{ type: "system", subtype: "status", status: event.status }] : [];
    default:
      return [];
  }
}

function initMessage(agent: Agent): JsonObject {
  const { session, runtime } = agent;
  return {
    type: "system",
    subtype: "init",
    cwd: session.cwd,
    model: session.model.id,
    permissionMode: session.mode,
    tools: availableTools(runtime, session).map((tool) => wireToolName(tool.name)),
    mcp_servers: [],
    slash_commands: agent.commands().map((command) => command.name),
    skills: [],
    agents: runtime.extensions.agents().map((definition) => definition.name),
    plugins: runtime.extensions.plugins.map(({ name, root, version }) => ({ name, path: root, version })),
    output_style: runtime.config.settings.outputStyle ?? "default",
    apiKeySource: credentialStatus(runtime.config, { model: session.model.id, profile: runtime.options.profile })
      .source,
    claude_code_version: version,
  };
}

function entryMessages(entry: Entry, outcome: ToolOutcome | undefined, withText: boolean): JsonObject[] {
  if (isResult(entry)) {
    const structured = outcome?.output?.() ?? entry.message.content[0].content;
    return [{ type: "user", message: entry.message, tool_use_result: structured, uuid: entry.uuid }];
  }
  if (entry.type === "compaction" && withText) {
    const compact_metadata = { trigger: entry.trigger, pre_tokens: entry.preTokens };
    return [{ type: "system", subtype: "compact_boundary", compact_metadata, uuid: entry.uuid }];
  }
  if (entry.type !== "assistant") return [];
  return entry.message.content
    .filter((block) => withText || block.type === "tool_use")
    .map((block) => ({
      type: "assistant",
      message: { ...entry.message, content: [block], stop_reason: null },
      request_id: entry.requestId,
    }));
}
