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
  const defused = mapText(output, defuseTags);
  if (typeof defused === "string") return /\S/.test(defused) ? defused.toWellFormed() : "(no output)";
  const blocks = sendable(defused, withoutMedia);
  return blocks.length > 0 ? blocks : "(no output)";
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
