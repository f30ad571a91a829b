import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import {
  type Content,
  type ContentBlock,
  messageOf,
  oneLine,
  textBlock,
  textOf,
  toBlocks,
  truncate,
  UserError,
} from "@rein/core";
import { ensurePrivateDirectory, isInside } from "@rein/settings";
import { sum } from "./estimate.ts";
import { type Round, resultsOf, type SentResult } from "./layout.ts";
import type { Policy } from "./policy.ts";

const PREVIEW_HEADER = /^\[Output too large \(\d+ characters\)\. All of it is in (.+)\. Use Read or Grep/;
const TITLE_CHARS = 100;

export function saveFile(path: string, data: string | Uint8Array): string {
  try {
    ensurePrivateDirectory(dirname(path));
    writeFileSync(path, data, { mode: 0o600 });
    return path;
  } catch (error) {
    throw new UserError(`Cannot write ${path}: ${messageOf(error)}. Check the free disk space and its permissions.`);
  }
}

/** Named by content, so that no result can overwrite another. */
function resultPath(directory: string, data: string, extension: string): string {
  return join(directory, "tool-results", `${Bun.hash(data).toString(36).slice(-9)}.${extension}`);
}

/** Saves the text of `content`, and gives its start in place of it. Images and documents stay. */
export function offload(content: Content, directory: string, previewChars: number): Content {
  const text = textOf(content);
  const path = saveFile(resultPath(directory, text, "txt"), text);
  const header = `[Output too large (${text.length} characters). All of it is in ${path}. Use Read or Grep on that file. It begins:]`;
  const preview = `${header}\n${truncate(text, previewChars)}`;
  const media = toBlocks(content).filter((block) => block.type !== "text");
  return media.length > 0 ? [textBlock(preview), ...media] : preview;
}

/** The file that holds the whole text, if `content` is a preview. */
export function offloadedTo(content: Content): string | undefined {
  return PREVIEW_HEADER.exec(textOf(content))?.[1];
}

/** Previews for the largest results of `round`, by entry, until each fits and all fit one message. Read has its own gates. */
export function capRound(round: Round, directory: string, policy: Policy): Record<string, string> {
  const sized = resultsOf(round)
    .filter(({ entry }) => entry.tool.name !== "Read")
    .map((result) => ({ result, chars: textOf(result.block.content).length }));
  let excess = sum(sized, ({ chars }) => chars) - policy.messageResultsMaxChars;
  const previews: Record<string, string> = {};
  for (const { result, chars } of sized.sort((a, b) => b.chars - a.chars)) {
    const fits = excess <= 0 && chars <= policy.toolResultMaxChars;
    if (fits || chars <= 2 * policy.toolResultPreviewChars) break;
    const { content } = result.entry.message.content[0];
    if (result.replaced || toBlocks(content).some((block) => block.type !== "text")) continue;
    const preview = textOf(offload(content, directory, policy.toolResultPreviewChars));
    previews[result.entry.uuid] = preview;
    excess -= chars - preview.length;
  }
  return previews;
}

export function describeCall({ entry: { tool } }: SentResult): string {
  return oneLine(`${tool.name} ${tool.title}`, TITLE_CHARS);
}

/** Saves a result, and gives the line that stands in for it. */
export function placeholderFor(result: SentResult, directory: string): string {
  const { content } = result.entry.message.content[0];
  const text = textOf(content);
  const media = toBlocks(content).filter((block) => block.type !== "text");
  const saved = offloadedTo(content);
  const paths = media.map((block) => saveMedia(block, directory));
  if (saved && isInside(saved, directory)) paths.unshift(saved);
  else if (text) paths.unshift(saveFile(resultPath(directory, text, "txt"), text));
  return `[Cleared: ${describeCall(result)}. Saved in ${paths.join(" and ")}]`;
}

export function saveMedia({ source }: Exclude<ContentBlock, { type: "text" }>, directory: string): string {
  const extension = /\w*$/.exec(source.media_type)?.[0] || "bin";
  return saveFile(resultPath(directory, source.data, extension), Buffer.from(source.data, "base64"));
}
