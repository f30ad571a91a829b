import { resolve } from "node:path";
import type * as acp from "@agentclientprotocol/sdk";
import { type FileDiff, type Hunk, type ResultDraft, type ToolUseBlock, toBlocks } from "@rein/core";
import { editorContent } from "./prompt-content.ts";

const KINDS: Record<string, acp.ToolKind> = {
  Read: "read",
  Edit: "edit",
  Write: "edit",
  NotebookEdit: "edit",
  Glob: "search",
  Grep: "search",
  Bash: "execute",
  WebFetch: "fetch",
  WebSearch: "fetch",
  Agent: "think",
  TodoWrite: "think",
  EnterPlanMode: "switch_mode",
  ExitPlanMode: "switch_mode",
};

export function proposedCall({ id, name, input }: ToolUseBlock, cwd: string): acp.ToolCall {
  const path = input.file_path ?? input.notebook_path ?? input.path;
  const line = Number.isInteger(input.offset) && name === "Read" ? Number(input.offset) : undefined;
  return {
    toolCallId: id,
    name,
    title: name,
    kind: KINDS[name] ?? "other",
    status: "pending",
    rawInput: input,
    locations: typeof path === "string" ? [{ path: resolve(cwd, path), line }] : [],
  };
}

export function callTitle(name: string, title: string): string {
  return name === "Bash" && title ? title : `${name} ${title}`.trim();
}

export function finishedCall({ message, tool }: ResultDraft): acp.ToolCallUpdate {
  const [result] = message.content;
  const output = toBlocks(result.content).map((block): acp.ToolCallContent => {
    return block.type === "text" ? verbatim(block.text) : { type: "content", content: editorContent(block) };
  });
  return {
    toolCallId: result.tool_use_id,
    title: callTitle(tool.name, tool.title),
    status: result.is_error ? "failed" : "completed",
    ...(tool.diff ? changes(tool.diff) : { content: output }),
  };
}

/** One diff for each hunk, because a transcript keeps the hunks and not the whole files. */
export function changes({ path, hunks }: FileDiff): Pick<acp.ToolCallUpdate, "content" | "locations"> {
  const side = ({ lines }: Hunk, sign: string): string =>
    lines.flatMap((line) => (line.startsWith(sign) || line.startsWith(" ") ? `${line.slice(1)}\n` : [])).join("");
  return {
    content: hunks.map((hunk) => ({ type: "diff", path, oldText: side(hunk, "-") || null, newText: side(hunk, "+") })),
    locations: hunks.map((hunk) => ({ path, line: hunk.newStart })),
  };
}

export function markdown(text: string): acp.ToolCallContent {
  return { type: "content", content: { type: "text", text } };
}

export function verbatim(text: string): acp.ToolCallContent {
  return markdown(fenced(text));
}

/** Editors render text as Markdown, which could hide part of it or load an image. */
export function fenced(text: string): string {
  const longestRun = (text.match(/`{3,}/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = "`".repeat(longestRun + 1);
  return `${fence}\n${text}\n${fence}`;
}
