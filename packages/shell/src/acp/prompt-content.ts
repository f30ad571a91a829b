import { fileURLToPath } from "node:url";
import type * as acp from "@agentclientprotocol/sdk";
import { type Attachment, type ContentBlock, defuseTags, textBlock, UserError } from "@rein/core";

const IMAGE_TYPE = /^image\/(png|jpeg|gif|webp)$/;

/** An editor's prompt as the model takes it: the sentence in one piece, then its images and documents. */
export function promptContent(prompt: acp.ContentBlock[]): ContentBlock[] {
  return [textBlock(prompt.map(inlineText).join("").trim()), ...prompt.flatMap(mediaOf)];
}

function inlineText(block: acp.ContentBlock): string {
  if (block.type === "text") return block.text;
  if (block.type === "resource") return ` ${block.resource.uri} `;
  if (block.type !== "resource_link") return "";
  // As a mention, the file is attached under the same rules as one that a person types.
  return block.uri.startsWith("file:///") ? ` @"${fileURLToPath(block.uri)}" ` : ` ${block.uri} `;
}

function mediaOf(block: acp.ContentBlock): ContentBlock[] {
  if (block.type === "image" || block.type === "audio") return [media(block.mimeType, block.data)];
  if (block.type !== "resource" || !("blob" in block.resource)) return [];
  return [media(block.resource.mimeType ?? "application/octet-stream", block.resource.blob)];
}

/** Kept apart from the prompt: an `@path` inside an attached file is not the person asking for that path. */
export function embeddedTexts(prompt: acp.ContentBlock[]): Attachment[] {
  return prompt.flatMap((block) => {
    if (block.type !== "resource" || !("text" in block.resource)) return [];
    const { uri, text } = block.resource;
    return { kind: "mention", role: "user", text: defuseTags(`The user attached ${uri}:\n${text}`) };
  });
}

function media(type: string, data: string): ContentBlock {
  if (IMAGE_TYPE.test(type)) return { type: "image", source: { type: "base64", media_type: type, data } };
  if (type === "application/pdf") return { type: "document", source: { type: "base64", media_type: type, data } };
  throw new UserError(`The model cannot read ${type}. Attach text, a PDF, or a PNG, JPEG, GIF or WebP image.`);
}

export function editorContent(block: ContentBlock): acp.ContentBlock {
  if (block.type === "text") return { type: "text", text: block.text };
  if (block.type === "image") return { type: "image", mimeType: block.source.media_type, data: block.source.data };
  return { type: "text", text: "(a PDF document)" };
}
