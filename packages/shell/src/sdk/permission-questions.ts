import type { Agent } from "@rein/agent/agent";
import {
  type JsonObject,
  messageOf,
  type PermissionAnswer,
  type PermissionQuestion,
  parseShallowJson,
  permissionAnswerSchema,
  textOf,
} from "@rein/core";
import type { Channel } from "./channel.ts";
import { parse } from "./input.ts";

/** `--permission-prompt-tool stdio`. */
export function askClient(
  channel: Channel,
  question: PermissionQuestion,
  signal: AbortSignal,
): Promise<PermissionAnswer> {
  const { call, session, verdict, title } = question;
  const request = {
    subtype: "can_use_tool",
    ...callFields(question),
    permission_suggestions: verdict.suggestions,
    decision_reason: verdict.reason,
    agent_id: session.subagent?.id,
    display_name: call.tool.name,
    description: title,
  };
  return answerOrDenial("The client", question, signal, () => channel.request(request, signal));
}

/** `--permission-prompt-tool mcp__server__tool`. */
export function askTool(
  name: string,
  { runtime, session }: Agent,
  question: PermissionQuestion,
  signal: AbortSignal,
): Promise<PermissionAnswer> {
  return answerOrDenial(`--permission-prompt-tool ${name}`, question, signal, async () => {
    const tool = runtime.mcp.tools?.(session).find((candidate) => candidate.name === name);
    if (!tool) throw new Error("No connected server offers that tool. Check it with `rein mcp list`.");
    const context = { session, signal, toolUseId: crypto.randomUUID(), progress(): void {} };
    return parseShallowJson(textOf(tool.render(await tool.run(callFields(question), context))));
  });
}

function callFields({ call }: PermissionQuestion): JsonObject {
  return { tool_name: call.tool.name, input: call.input, tool_use_id: call.id };
}

async function answerOrDenial(
  who: string,
  { session }: PermissionQuestion,
  signal: AbortSignal,
  ask: () => Promise<unknown>,
): Promise<PermissionAnswer> {
  try {
    return parse(permissionAnswerSchema(), await ask());
  } catch (error) {
    signal.throwIfAborted();
    const message = `${who} gave no valid answer, so the call is denied: ${messageOf(error)}`;
    session.emit({ type: "notice", level: "warning", text: message });
    return { behavior: "deny", message };
  }
}
