import type { Block, PrefixDraft } from "@rein/core";

// Sizes in tokens before calibration. The constants describe the API's framing, so they are not limits.
const CHARS_PER_TOKEN = 4;
const JSON_CHARS_PER_TOKEN = 2;
const TOOLS_PREAMBLE = 805;
const TOOL_USE = 47;
const IMAGE = 1600;
const PDF_MINIMUM = 2000;
const PDF_BASE64_CHARS_PER_TOKEN = 40;
export const USER_MESSAGE = 6;

export function textTokens(text: string): number {
  const isJson = /^\s*(?:\{\s*"|\[\s*[{["\d])/.test(text) && /[\]}]\s*$/.test(text.slice(-8));
  return Math.ceil(text.length / (isJson ? JSON_CHARS_PER_TOKEN : CHARS_PER_TOKEN));
}

export function charsIn(tokens: number): number {
  return Math.floor(tokens * CHARS_PER_TOKEN);
}

export function contentTokens(content: string | readonly Block[]): number {
  return typeof content === "string" ? textTokens(content) : sum(content, blockTokens);
}

export function toolsTokens(tools: PrefixDraft["tools"]): number {
  if (tools.length === 0) return 0;
  return (
    TOOLS_PREAMBLE + sum(tools, (tool) => textTokens(tool.name + tool.description) + jsonTokens(tool.input_schema))
  );
}

export function sum<T>(items: readonly T[], size: (item: T) => number): number {
  return items.reduce((total, item) => total + size(item), 0);
}

function blockTokens(block: Block): number {
  switch (block.type) {
    case "text":
      return textTokens(block.text);
    case "thinking":
      return textTokens(block.thinking);
    case "redacted_thinking":
      return textTokens(block.data);
    case "image":
      return IMAGE;
    case "document":
      return Math.max(PDF_MINIMUM, Math.ceil(block.source.data.length / PDF_BASE64_CHARS_PER_TOKEN));
    case "tool_use":
      return TOOL_USE + textTokens(block.name) + jsonTokens(block.input);
    case "tool_result":
      return contentTokens(block.content);
    default:
      return jsonTokens(block);
  }
}

function jsonTokens(value: object): number {
  return Math.ceil(JSON.stringify(value).length / JSON_CHARS_PER_TOKEN);
}
