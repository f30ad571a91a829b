import {
  type CompactionDraft,
  type ContentBlock,
  defuseTags,
  type Entry,
  fillTemplate,
  isPrompt,
  isResult,
  textBlock,
  textOf,
  truncate,
} from "@rein/core";
import { archive, archiveDirectory } from "./archive.ts";
import { reminderBlock } from "./blocks.ts";
import { charsIn, contentTokens } from "./estimate.ts";
import continuation from "./prompts/continuation.md" with { type: "text" };
import { type SummaryJob, summarise } from "./summary.ts";

const CARRIED = "The user's own messages so far follow word for word, oldest first.";
const SOME_LEFT_OUT = "Some are left out for length; the saved text has them all.";
const CUT = "\n[Cut for length. The saved text has all of it.]\n";
/** Reminders of something that happened once. The others state facts that are told again after a compaction. */
const EVENTS = new Set(["hook", "task", "user-shell", "mention", "mcp-resource", "diagnostics"]);

/** Saves the live conversation to disk, and gives the entry that stands for it. */
export async function writeCompaction(job: SummaryJob, trigger: CompactionDraft["trigger"]): Promise<CompactionDraft> {
  const { session, view, policy } = job;
  const { directory, inheritedDirectories } = session.transcript;
  const preTokens = view.tokens;
  const entries = [...view.edits.entries];
  const { lastReply } = view.edits;
  archive(entries, directory);
  const summary = await summarise(job);

  const unseen = entries.slice(lastReply + 1);
  const waiting = new Set<Entry>(unseen.filter(isPrompt));
  const earlier = promptsIn(entries.filter((entry) => !waiting.has(entry)));
  const carried = withinBudget(earlier, charsIn(policy.carriedPromptsTokens / view.meter.ratio));
  const waitingBlocks = [...waiting].filter(isPrompt).flatMap(({ message }) => message.content);
  const unanswered = fitting(waitingBlocks, policy.compactAt / 2 / view.meter.ratio);

  const directories = [...inheritedDirectories, directory].map(archiveDirectory).join(" and ");
  const content: ContentBlock[] = [
    textBlock(fillTemplate(continuation, { summary: defuseTags(summary), directory: directories })),
    ...eventsIn(unseen, policy.carriedPromptsTokens / view.meter.ratio),
  ];
  if (carried.length + unanswered.length > 0) {
    content.push(textBlock(carried.length < earlier.length ? `${CARRIED} ${SOME_LEFT_OUT}` : CARRIED));
  }
  content.push(...carried.map(textBlock), ...unanswered);
  const prompts = [...carried, textOf(unanswered)].filter(Boolean);
  return { type: "compaction", trigger, preTokens, summary, content, prompts };
}

/** What the model has yet to act on goes on as it is, as far as it fits. */
function eventsIn(entries: Entry[], tokens: number): ContentBlock[] {
  let room = tokens;
  return entries.flatMap((entry) => {
    if (entry.type !== "attachment" || !EVENTS.has(entry.attachment.kind)) return [];
    const blocks = [reminderBlock(entry.attachment), ...(entry.attachment.media ?? [])];
    if (contentTokens(blocks) > room) return [];
    room -= contentTokens(blocks);
    return blocks;
  });
}

function promptsIn(entries: Entry[]): string[] {
  const latest = entries.findLast(isPrompt);
  return entries
    .flatMap((entry) => {
      if (entry.type === "compaction") return entry.prompts ?? [];
      if (isResult(entry) && entry.tool.name === "AskUserQuestion") {
        const [{ content, is_error }] = entry.message.content;
        return is_error ? [] : defuseTags(textOf(content));
      }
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
    if (prompt === undefined || room <= 0 || (prompt.length > room && index !== latest && index !== 0)) continue;
    const text = prompt.length > room ? bothEnds(prompt, Math.ceil(room / 4)) : prompt;
    kept.set(index, text);
    room -= text.length;
  }
  return prompts.flatMap((_, index) => kept.get(index) ?? []);
}

/** The request comes before a long paste, or after it. */
function bothEnds(text: string, chars: number): string {
  return truncate(text, chars) + CUT + text.slice(-chars);
}

/** Messages that have had no answer go on whole, images too, unless they would fill the window again. */
function fitting(blocks: ContentBlock[], tokens: number): ContentBlock[] {
  if (contentTokens(blocks) <= tokens) return blocks;
  const texts = blocks.filter((block) => block.type === "text").map(({ text }) => text);
  return withinBudget(texts, charsIn(tokens)).map(textBlock);
}
