import type * as acp from "@agentclientprotocol/sdk";
import {
  type AgentEvent,
  type AssistantBlock,
  type Entry,
  isPrompt,
  isResult,
  type Session,
  type StreamEvent,
  textBlock,
} from "@rein/core";
import type { Todo } from "@rein/tools/todo-write";
import { editorContent } from "./prompt-content.ts";
import { callTitle, finishedCall, proposedCall } from "./tool-calls.ts";

/** What an editor is shown of one event. Of a subagent it sees the tool calls, which it may be asked about. */
export function liveUpdates(event: AgentEvent, session: Session, showsNotices: boolean): acp.SessionUpdate[] {
  const notice = (severity: "info" | "warning" | "error", title: string): acp.SessionUpdate[] => [
    showsNotices ? { sessionUpdate: "notice", severity, title } : said(`\n\n${title}\n\n`),
  ];
  switch (event.type) {
    case "stream":
      return session.subagent ? [] : deltaUpdates(event.event);
    case "entry":
      return entryUpdates(event.entry, session);
    case "tool_start": {
      const title = callTitle(event.name, event.title);
      return [{ sessionUpdate: "tool_call_update", toolCallId: event.toolUseId, title, status: "in_progress" }];
    }
    case "notice":
      return notice(event.level, event.text);
    case "retry":
      return notice("warning", `${event.error.message} Retry ${event.attempt} of ${event.maxRetries}.`);
    case "status":
      return event.status === "compacting" && !session.subagent ? notice("info", "Compacting the conversation.") : [];
    default:
      return [];
  }
}

/** A stored conversation, as the updates that would have shown it. */
export function historyUpdates(session: Session): acp.SessionUpdate[] {
  return session.transcript.history().flatMap((entry): acp.SessionUpdate[] => {
    if (isPrompt(entry)) {
      const blocks = entry.typed === undefined ? entry.message.content : [textBlock(entry.typed)];
      return blocks.map((block) => ({ sessionUpdate: "user_message_chunk", content: editorContent(block) }));
    }
    const words = entry.type === "assistant" ? entry.message.content.flatMap(blockUpdates) : [];
    return [...words, ...entryUpdates(entry, session)];
  });
}

export function said(text: string): acp.SessionUpdate {
  return { sessionUpdate: "agent_message_chunk", content: { type: "text", text } };
}

function thought(text: string): acp.SessionUpdate {
  return { sessionUpdate: "agent_thought_chunk", content: { type: "text", text } };
}

function deltaUpdates(event: StreamEvent): acp.SessionUpdate[] {
  if (event.type !== "content_block_delta") return [];
  if (event.delta.type === "text_delta") return [said(event.delta.text)];
  return event.delta.type === "thinking_delta" ? [thought(event.delta.thinking)] : [];
}

function blockUpdates(block: AssistantBlock): acp.SessionUpdate[] {
  if (block.type === "text") return [said(block.text)];
  return block.type === "thinking" && block.thinking ? [thought(block.thinking)] : [];
}

function entryUpdates(entry: Entry, session: Session): acp.SessionUpdate[] {
  if (isResult(entry)) return [{ sessionUpdate: "tool_call_update", ...finishedCall(entry) }];
  if (entry.type === "assistant") {
    return entry.message.content
      .filter((block) => block.type === "tool_use")
      .map((use) => ({ sessionUpdate: "tool_call", ...proposedCall(use, session.cwd) }));
  }
  if (entry.type !== "state" || session.subagent) return [];
  if (entry.key === "title") return [{ sessionUpdate: "session_info_update", title: String(entry.value) }];
  if (entry.key !== "todos") return [];
  const entries = (entry.value as Todo[]).map(({ content, status }) => ({
    content,
    status,
    priority: "medium" as const,
  }));
  return [{ sessionUpdate: "plan", entries }];
}
