import { type Attachment, formatCount, type PrefixDraft, plural, type Session, UserError } from "@rein/core";
import { archiveDirectory } from "./archive.ts";
import { reminderBlock } from "./blocks.ts";
import { contentTokens, sum, textTokens, toolsTokens } from "./estimate.ts";
import { FOLDED_STEPS } from "./layout.ts";
import { table } from "./table.ts";

export async function compactNow(session: Session, instructions: string, signal: AbortSignal): Promise<string> {
  const before = session.context.usage().tokens;
  await session.context.compact("manual", signal, instructions.trim() || undefined);
  const after = session.context.usage().tokens;
  return `Compacted from ${formatCount(before)} to about ${formatCount(after)} tokens. /compaction shows the summary, and /compaction undo takes it back.`;
}

export function reviewCompaction(session: Session, action: string): string {
  const { transcript } = session;
  if (!/^(show|undo|)$/.test(action.trim())) throw new UserError("Use /compaction show or /compaction undo.");
  const [compaction] = transcript.live;
  if (compaction?.type !== "compaction")
    throw new UserError("This conversation has no compaction. /compact makes one.");
  if (action.trim() === "undo") {
    session.record({ type: "undo", compactionUuid: compaction.uuid });
    const { tokens, blockAt } = session.context.usage();
    return `The compaction is undone, and later messages are kept. The context holds about ${formatCount(tokens)} tokens; auto-compaction waits until ${formatCount(blockAt)}.`;
  }
  return [
    `Compacted at ${compaction.timestamp} (${compaction.trigger}), from ${formatCount(compaction.preTokens)} tokens.`,
    `Carried over word for word: ${plural(compaction.prompts?.length ?? 0, "message")} of yours.`,
    `The full text is in ${archiveDirectory(transcript.directory)}`,
    "",
    compaction.summary,
  ].join("\n");
}

/** What the first request will hold, for a conversation that has made none. */
export interface Opening extends Pick<PrefixDraft, "system" | "tools"> {
  reminders: Attachment[];
}

export interface Source {
  source: string;
  tokens: number;
}

function sourcesOf({ system, tools, reminders }: Opening): Source[] {
  const kinds = Map.groupBy(reminders, ({ kind }) => kind);
  return [
    { source: "tool definitions", tokens: toolsTokens(tools) },
    { source: "system prompt", tokens: textTokens(system) },
    ...Array.from(kinds, ([source, some]) => ({ source, tokens: contentTokens(some.map(reminderBlock)) })),
  ];
}

export function allSources({ context }: Session, opening?: Opening): Source[] {
  return [...context.breakdown(), ...(opening ? sourcesOf(opening) : [])].sort((a, b) => b.tokens - a.tokens);
}

export function describeContext({ context, model }: Session, sources: Source[]): string {
  const { window, warnAt, compactAt, blockAt, autoCompact, foldedLimit } = context.usage();
  const folding = foldedLimit < Infinity && sources.some(({ source }) => source === FOLDED_STEPS);
  const tokens = sum(sources, (part) => part.tokens);
  const share = (part: number): string => `${((100 * part) / window).toFixed(1)}%`;
  const parts = [...sources, { source: "free", tokens: Math.max(0, window - tokens) }];
  const rows = parts.map((part) => [part.source, formatCount(part.tokens), share(part.tokens)]);
  return [
    `${model.id}: ${formatCount(tokens)} of ${formatCount(window)} tokens (${share(tokens)})`,
    "",
    table([["Source", "Tokens", "Share"], ...rows], [1, 2]),
    "",
    `Warning at ${formatCount(warnAt)}; auto-compaction ${autoCompact ? `at ${formatCount(compactAt)}` : "is off"}; hard stop at ${formatCount(blockAt)}.`,
    ...(folding ? [`Auto-compaction also starts when the folded steps pass ${formatCount(foldedLimit)}.`] : []),
  ].join("\n");
}
