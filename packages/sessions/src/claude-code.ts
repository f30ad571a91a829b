import {
  type AssistantBlock,
  type ContentBlock,
  type Entry,
  type EntryDraft,
  noUsage,
  oneLine,
  type ToolUseBlock,
  textBlock,
  textOf,
  UserError,
} from "@rein/core";
import * as z from "zod";
import { parseJsonLine } from "./format.ts";
import type { LogFile } from "./log-file.ts";

const text = z.object({ type: z.literal("text"), text: z.string() });
const base64 = z.object({ type: z.literal("base64"), media_type: z.string(), data: z.string() });
const image = z.object({ type: z.literal("image"), source: base64 });
const pdf = z.object({
  type: z.literal("document"),
  source: base64.extend({ media_type: z.literal("application/pdf") }),
});
const toolUse = z.object({ type: z.literal("tool_use"), id: z.string(), name: z.string(), input: z.looseObject({}) });
const content = z.union([z.string().transform((value): unknown[] => [textBlock(value)]), z.array(z.unknown())]);
const toolResult = z.object({
  type: z.literal("tool_result"),
  tool_use_id: z.string(),
  content: content.catch([]),
  is_error: z.boolean().nullish(),
});
const visible = z.union([text, image, pdf]);
// Thinking is left out: it is signed against another system prompt and other tools.
const said = z.union([text, toolUse]);

const lineSchema = z.object({
  type: z.string(),
  uuid: z.string(),
  parentUuid: z.string().nullish(),
  logicalParentUuid: z.string().nullish(),
  timestamp: z.string().catch(() => new Date().toISOString()),
  isSidechain: z.boolean().nullish(),
  isMeta: z.boolean().nullish(),
  isCompactSummary: z.boolean().nullish(),
  isApiErrorMessage: z.boolean().nullish(),
  requestId: z.string().nullish(),
  message: z.object({ id: z.string().nullish(), model: z.string().nullish(), content }).optional().catch(undefined),
});

type Line = z.infer<typeof lineSchema>;
type Result = z.infer<typeof toolResult>;

const TITLE_CHARS = 100;

/** The current branch of a Claude Code transcript, as rein's entries. */
export function importClaudeTranscript(log: LogFile): Entry[] {
  const parsed = Array.from(log.linesBackwards(), (line) => lineSchema.safeParse(parseJsonLine(line)).data ?? []);
  const lines = parsed
    .flat()
    .reverse()
    .filter((line) => !line.isSidechain);
  // A reply is spread over a line for each block, and parallel results hang off the branch: both are found by id.
  const replies = Map.groupBy(
    lines.filter((line) => line.type === "assistant"),
    replyId,
  );
  const results = new Map(
    lines.flatMap((line) => matching(toolResult, line.message?.content)).map((result) => [result.tool_use_id, result]),
  );

  const entries = currentBranch(lines).flatMap((line) => {
    const drafts =
      line.type === "assistant" ? replyDrafts(replies.get(replyId(line)) ?? [], results) : promptDrafts(line);
    replies.delete(replyId(line));
    const { timestamp } = line;
    return drafts.map(
      (draft, i): Entry => ({ ...draft, uuid: i ? crypto.randomUUID() : line.uuid, parentUuid: null, timestamp }),
    );
  });
  if (entries.length > 0) return entries;
  throw new UserError(`${log.path} holds no conversation of rein's or Claude Code's. Check the path.`);
}

function replyId(line: Line): string {
  return line.message?.id ?? line.uuid;
}

/** Where a parent is missing, the line before stands in for it. */
function currentBranch(lines: Line[]): Line[] {
  const places = new Map(lines.map((line, place) => [line.uuid, place]));
  const branch = new Set<Line>();
  let place = lines.findLastIndex((line) => line.message);
  for (let line = lines[place]; line && !branch.has(line); line = lines[place]) {
    branch.add(line);
    const parent = line.parentUuid ?? line.logicalParentUuid;
    place = parent ? (places.get(parent) ?? place - 1) : -1;
  }
  return [...branch].reverse();
}

function promptDrafts(line: Line): EntryDraft[] {
  const blocks: ContentBlock[] = line.type === "user" ? matching(visible, line.message?.content) : [];
  if (blocks.length === 0) return [];
  if (line.isCompactSummary)
    return [{ type: "compaction", trigger: "auto", preTokens: 0, summary: textOf(blocks), content: blocks }];
  const isNote = line.isMeta || /^(<local-command-|<system-reminder>|\[Request interrupted)/.test(textOf(blocks));
  return [{ type: "user", message: { role: "user", content: blocks }, isMeta: isNote || undefined }];
}

function replyDrafts(parts: Line[], results: Map<string, Result>): EntryDraft[] {
  const [first] = parts;
  const blocks: AssistantBlock[] = parts.flatMap((part) => matching(said, part.message?.content));
  if (!first || first.isApiErrorMessage || blocks.length === 0) return [];
  const calls = blocks.filter((block) => block.type === "tool_use");
  const reply: EntryDraft = {
    type: "assistant",
    costUSD: 0,
    requestId: first.requestId ?? undefined,
    message: {
      id: replyId(first),
      type: "message",
      role: "assistant",
      model: first.message?.model ?? "unknown",
      content: blocks,
      stop_reason: calls.length > 0 ? "tool_use" : "end_turn",
      // These replies were paid for elsewhere, and are counted there.
      usage: noUsage(),
    },
  };
  return [reply, ...calls.flatMap((call) => resultDrafts(call, results.get(call.id)))];
}

function resultDrafts({ id, name, input }: ToolUseBlock, result: Result | undefined): EntryDraft[] {
  if (!result) return [];
  const title = oneLine(Object.values(input).find((value) => typeof value === "string") ?? "", TITLE_CHARS);
  const block = {
    type: result.type,
    tool_use_id: id,
    content: matching(visible, result.content),
    is_error: result.is_error || undefined,
  };
  return [{ type: "user", message: { role: "user", content: [block] }, tool: { name, title } }];
}

function matching<T>(schema: z.ZodType<T>, values: unknown[] = []): T[] {
  return values.flatMap((value) => schema.safeParse(value).data ?? []);
}
