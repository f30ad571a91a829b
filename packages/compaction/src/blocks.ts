import {
  type Attachment,
  type Content,
  type ContentBlock,
  defuseTags,
  type Entry,
  isBlankText,
  mapText,
  type TextBlock,
  type ToolResultBlock,
  textBlock,
} from "@rein/core";

export const COUNTDOWN = "countdown";
const ESCAPE_NOTE = "[Tags above that look like rein's own are shown with &lt; where the source has a less-than sign.]";
const REFUSED_MEDIA = "[An image or document was here. The API refused it, so it is left out.]";

export function isCountdown(entry: Entry): boolean {
  return entry.type === "attachment" && entry.attachment.kind === COUNTDOWN;
}

export function reminderBlock({ kind, text }: Attachment): TextBlock {
  const body = kind === COUNTDOWN ? text : defuseTags(text).toWellFormed();
  return textBlock(`<system-reminder>\n${body}\n</system-reminder>`);
}

/** The blocks as the API accepts them. */
export function sendable(blocks: readonly ContentBlock[], withoutMedia: boolean): ContentBlock[] {
  return blocks.flatMap((block): ContentBlock[] => {
    if (block.type !== "text") return [withoutMedia ? textBlock(REFUSED_MEDIA) : block];
    return isBlankText(block) ? [] : [textBlock(block.text.toWellFormed())];
  });
}

/** What a tool gave, unable to pose as a reminder and never empty. */
export function sendableOutput(output: Content, withoutMedia: boolean): Content {
  if (typeof output === "string") return /\S/.test(output) ? escaped(output).toWellFormed() : "(no output)";
  const blocks: ContentBlock[] = [];
  // Neighbouring texts are joined, or a tag could be split between them.
  for (const block of sendable(output, withoutMedia)) {
    const last = blocks.at(-1);
    if (block.type === "text" && last?.type === "text") last.text += `\n${block.text}`;
    else blocks.push(block);
  }
  return blocks.length > 0 ? mapText(blocks, escaped) : "(no output)";
}

/** Without the note, the model would copy the escape into the file that it came from. */
function escaped(text: string): string {
  const defused = defuseTags(text);
  return defused === text ? text : `${defused}\n${ESCAPE_NOTE}`;
}

export function missingResult(id: string): ToolResultBlock {
  const content = "This call was interrupted and has no result. It may have run in part: check before repeating it.";
  return { type: "tool_result", tool_use_id: id, content, is_error: true };
}

export function hasMedia(entry: Entry): boolean {
  if (entry.type === "attachment") return entry.attachment.media?.some(isMedia) === true;
  if (entry.type === "compaction") return entry.content.some(isMedia);
  if (entry.type !== "user") return false;
  return entry.message.content.some((block) =>
    block.type === "tool_result" ? typeof block.content !== "string" && block.content.some(isMedia) : isMedia(block),
  );
}

function isMedia(block: ContentBlock): boolean {
  return block.type !== "text";
}

/** `value` with no lone surrogate in any of its strings. */
export function wellFormed<T>(value: T): T {
  const json = JSON.stringify(value);
  if (!/\\ud[89a-f]/.test(json)) return value;
  return JSON.parse(json, (_, field) => (typeof field === "string" ? field.toWellFormed() : field));
}
