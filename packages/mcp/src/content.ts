import type { ReadResourceResult, ContentBlock as ServerBlock } from "@modelcontextprotocol/sdk/types.js";
import { type Content, type ContentBlock, isBlankText, messageOf, type Session, textBlock, textOf } from "@rein/core";
import { isJsonObject } from "@rein/settings";
import type { ContentServices } from "./services.ts";

export const CHARS_PER_TOKEN = 4;

export function resourceBlocks({ contents }: ReadResourceResult): ServerBlock[] {
  return contents.map((resource) => ({ type: "resource", resource }));
}

/** A server's content as blocks that every provider accepts. What a model cannot take is saved to a file. */
export async function convertContent(
  blocks: readonly ServerBlock[],
  session: Session,
  services: ContentServices,
  maxChars: number = services.config.limits.mcpOutputMaxTokens * CHARS_PER_TOKEN,
): Promise<Content> {
  async function binary(base64: string, type = "application/octet-stream"): Promise<ContentBlock> {
    const bytes = Buffer.from(base64, "base64");
    const saved = (why = ""): ContentBlock => {
      const path = services.saveBytes(bytes, /\/(\w{1,8})(;|$)/.exec(type)?.[1] ?? "bin", session);
      return textBlock(`[${bytes.length} bytes of ${type}, saved in ${path}]${why}`);
    };
    return type.startsWith("image/")
      ? services.fitImage(bytes).catch((error) => saved(` ${messageOf(error)}`))
      : saved();
  }

  async function convert(block: ServerBlock): Promise<ContentBlock> {
    if (block.type === "text") return textBlock(block.text);
    if (block.type === "resource_link")
      return textBlock(`[Resource ${block.name}: ${block.uri}] ${block.description ?? ""}`.trim());
    if (block.type !== "resource") return binary(block.data, block.mimeType);
    const { resource } = block;
    if ("text" in resource) return textBlock(`[Resource ${resource.uri}]\n${resource.text}`);
    return binary(resource.blob, resource.mimeType);
  }

  const converted = (await Promise.all(blocks.map(convert))).filter((block) => !isBlankText(block));
  return textOf(converted).length > maxChars ? services.offload(converted, session) : converted;
}

/** What the model sees of a result, which a hook may have replaced with a string, blocks or any other value. */
export function renderOutput(output: unknown): Content {
  const value = isJsonObject(output) && Array.isArray(output.content) ? output.content : output;
  const items: unknown[] = Array.isArray(value) ? value : [value];
  const blocks = items.map(renderItem).filter((block) => !isBlankText(block));
  if (blocks.length === 0) return "The tool returned nothing.";
  return blocks.every((block) => block.type === "text") ? textOf(blocks) : blocks;
}

function renderItem(item: unknown): ContentBlock {
  if (typeof item === "string") return textBlock(item);
  if (isJsonObject(item) && item.type === "text" && typeof item.text === "string") return textBlock(item.text);
  if (isJsonObject(item) && item.type === "image") {
    const { media_type = item.mimeType, data } = isJsonObject(item.source) ? item.source : item;
    if (typeof media_type === "string" && typeof data === "string")
      return { type: "image", source: { type: "base64", media_type, data } };
  }
  return textBlock(JSON.stringify(item) ?? "");
}
