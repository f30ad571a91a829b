import {
  type CompactionDraft,
  type ContentBlock,
  defuseTags,
  type Entry,
  fillTemplate,
  isPrompt,
  textBlock,
  textOf,
  truncate,
} from "@rein/core";
import { archive, archiveDirectory } from "./archive.ts";
import { charsIn, contentTokens } from "./estimate.ts";
import continuation from "./prompts/continuation.md" with { type: "text" };
import { type SummaryJob, summarise } from "./summary.ts";

const CARRIED = "The user's own messages so far follow word for word, oldest first.";
const SOME_LEFT_OUT = "Some are left out for length; the saved text has them all.";
const CUT = "\n[Cut for length. The saved text has all of it.]";

/** Saves the live conversation to disk, and gives the entry that stands for it. */
export async function writeCompaction(job: SummaryJob, trigger: CompactionDraft["trigger"]): Promise<CompactionDraft> {
  const { session, view, policy } = job;
  const { directory, inheritedDirectories } = session.transcript;
  const preTokens = view.tokens;
  const entries = [...view.edits.entries];
  const { lastReply } = view.edits;
  archive(entries, directory);
  const summary = await summarise(job);

  const waiting = new Set<Entry>(entries.slice(lastReply + 1).filter(isPrompt));
  const earlier = promptsIn(entries.filter((entry) => !waiting.has(entry)));
  const carried = withinBudget(earlier, charsIn(policy.carriedPromptsTokens / view.meter.ratio));
  const waitingBlocks = [...waiting].filter(isPrompt).flatMap(({ message }) => message.content);
  const unanswered = fitting(waitingBlocks, policy.compactAt / 2 / view.meter.ratio);

  const directories = [...inheritedDirectories, directory].map(archiveDirectory).join(" and ");
  const content: ContentBlock[] = [
    textBlock(fillTemplate(continuation, { summary: defuseTags(summary), directory: directories })),
  ];
  if (carried.length + unanswered.length > 0) {
    content.push(textBlock(carried.length < earlier.length ? `${CARRIED} ${SOME_LEFT_OUT}` : CARRIED));
  }
  content.push(...carried.map(textBlock), ...unanswered);
  const prompts = [...carried, textOf(unanswered)].filter(Boolean);
  return { type: "compaction", trigger, preTokens, summary, content, prompts };
}

function promptsIn(entries: Entry[]): string[] {
  const latest = entries.findLast(isPrompt);
  return entries
    .flatMap((entry) => {
      if (entry.type === "compaction") return entry.prompts ?? [];
      if (!isPrompt(entry)) return [];
      // What a command expanded to matters only while it is the task in hand.
      return (entry !== latest && entry.typed) || textOf(entry.message.content);
    })
    .filter(Boolean);
}

/** Keeps the latest message, then the first, which usually states the task, then the others from the newest back. */
export function withinBudget(prompts: string[], chars: number): string[] {
  const latest = prompts.length - 1;
  const kept = new Map<number, string>();
  let room = chars;
  for (const index of new Set([latest, 0, ...[...prompts.keys()].reverse()])) {
    const prompt = prompts[index];
    if (prompt === undefined || room <= 0 || (prompt.length > room && index !== latest)) continue;
    const text = prompt.length > room ? truncate(prompt, Math.ceil(room / 2)) + CUT : prompt;
    kept.set(index, text);
    room -= text.length;
  }
  return prompts.flatMap((_, index) => kept.get(index) ?? []);
}

/** Messages that have had no answer go on whole, images too, unless they would fill the window again. */
function fitting(blocks: ContentBlock[], tokens: number): ContentBlock[] {
  if (contentTokens(blocks) <= tokens) return blocks;
  const texts = blocks.filter((block) => block.type === "text").map(({ text }) => text);
  return withinBudget(texts, charsIn(tokens)).map(textBlock);
}
