import {
  type Entry,
  type EntryStamp,
  lazy,
  MAX_JSON_DEPTH,
  type PrefixDraft,
  parseShallowJson,
  UserError,
} from "@rein/core";
import { isJsonObject } from "@rein/settings";
import * as z from "zod";

export const FORMAT_VERSION = 1;

/** What outlasts a compaction. Its line repeats this, so that opening a transcript need not read further back. */
export interface Snapshot {
  prefix?: PrefixDraft;
  state: Record<string, unknown>;
}

/** The entry `before` and all that follow it, up to this line, have left the current branch. */
export interface RewindLine extends EntryStamp {
  type: "rewind";
  before: string;
}

export type Line = (Entry & { snapshot?: Snapshot }) | RewindLine;

const lineSchema = lazy(() => {
  const block = z
    .looseObject({ type: z.string() })
    .refine((value) => value.type !== "text" || typeof value.text === "string");
  const blocks = z.array(block);
  const kind = (type: string, shape: z.ZodRawShape): z.ZodObject =>
    z.object({ type: z.literal(type), uuid: z.string(), timestamp: z.string(), ...shape });
  const usage = z.object({ input_tokens: z.number(), output_tokens: z.number() });
  return z.discriminatedUnion("type", [
    kind("prefix", { system: z.string(), tools: z.array(z.object({ name: z.string() })) }),
    kind("user", { message: z.object({ content: blocks }) }),
    kind("assistant", { message: z.object({ content: blocks, usage }) }),
    kind("attachment", { attachment: z.object({ kind: z.string(), text: z.string() }) }),
    kind("clearing", { replacements: z.record(z.string(), z.string()) }),
    kind("compaction", { summary: z.string(), content: blocks }),
    kind("undo", { compactionUuid: z.string() }),
    kind("model", { id: z.string() }),
    kind("repair", { fault: z.string() }),
    kind("state", { key: z.string() }),
    kind("rewind", { before: z.string() }),
  ]);
});

export function parseJsonLine(text: string): Record<string, unknown> | undefined {
  try {
    // A line wraps values that may themselves be at the limit.
    const value = parseShallowJson(text, 2 * MAX_JSON_DEPTH);
    return isJsonObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Undefined for a line that is torn, damaged or not ours. */
export function parseLine(text: string, path: string): Line | undefined {
  const value = parseJsonLine(text);
  if (typeof value?.format !== "number") return undefined;
  if (value.format > FORMAT_VERSION) {
    throw new UserError(`${path} was written by a newer rein (format ${value.format}). Update rein to open it.`);
  }
  // The value itself goes on, not zod's copy: the order of its keys is part of the cached prefix.
  return lineSchema().safeParse(value).success ? (value as unknown as Line) : undefined;
}

/** One line of the file. `origin` holds the fields that usage tools group by. */
export function formatLine(line: Line, origin: { sessionId: string; cwd: string; isSidechain: boolean }): string {
  const billing = line.type === "assistant" && {
    message: { ...line.message, usage: withoutNulls(line.message.usage) },
    // Usage tools count a reply that a fork copied only once, if it has both ids.
    requestId: line.requestId ?? line.uuid,
  };
  return `${JSON.stringify({ ...line, ...billing, ...origin, format: FORMAT_VERSION })}\n`;
}

/** ccusage drops a line that has a null where it expects a value. */
function withoutNulls(value: object): object {
  return Object.fromEntries(Object.entries(value).filter(([, field]) => field !== null));
}
