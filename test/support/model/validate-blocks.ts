import { reject } from "./api-error.ts";
import { type Block, blocksOf, eachBlock, type RequestBody } from "./messages.ts";

/** Types that are not listed pass as they are: a client must replay blocks that it does not know. */
const BLOCK_FIELDS: Record<string, string[]> = {
  text: ["type", "cache_control", "text", "citations"],
  image: ["type", "cache_control", "source", "transformations"],
  document: ["type", "cache_control", "source", "title", "context", "citations"],
  thinking: ["type", "thinking", "signature"],
  redacted_thinking: ["type", "data"],
  tool_use: ["type", "cache_control", "id", "name", "input", "caller", "toolset_name"],
  server_tool_use: ["type", "cache_control", "id", "name", "input", "caller"],
  tool_result: ["type", "cache_control", "tool_use_id", "content", "is_error", "status", "toolset_name"],
  tool_reference: ["type", "cache_control", "tool_name"],
};
const ROLE_OF_BLOCK: Record<string, string> = {
  tool_use: "assistant",
  thinking: "assistant",
  redacted_thinking: "assistant",
  tool_result: "user",
  image: "user",
  tool_addition: "system",
  tool_removal: "system",
};
const MESSAGE_FIELDS = ["role", "content"];
const SYSTEM_MESSAGE_FIELDS = [...MESSAGE_FIELDS, "clear_at", "output_config"];
const ID = /^[a-zA-Z0-9_-]+$/;

export function checkFields(value: object, allowed: string[], path: string): void {
  for (const field in value) if (!allowed.includes(field)) reject(`${path}${field}: Extra inputs are not permitted`);
}

/** Checks each message and block by itself. */
export function checkBlocks(body: RequestBody, betas: string[]): void {
  const tools = new Set(body.tools?.map((tool) => tool.name));
  for (const [index, message] of body.messages.entries()) {
    const path = `messages.${index}`;
    if (!["user", "assistant", "system"].includes(message.role)) reject(`${path}: Unexpected role "${message.role}"`);
    checkFields(message, message.role === "system" ? SYSTEM_MESSAGE_FIELDS : MESSAGE_FIELDS, `${path}.`);
    if (!message.content?.length) reject(`${path}: all messages must have non-empty content`);
    for (const block of blocksOf(message.content)) {
      const role = ROLE_OF_BLOCK[block.type] ?? message.role;
      if (role !== message.role) reject(`${path}: \`${block.type}\` blocks can only be in \`${role}\` messages`);
    }
  }
  for (const [block, path] of eachBlock(body)) {
    const fields = BLOCK_FIELDS[block.type];
    if (fields) checkFields(block, fields, `${path}.${block.type}.`);
    checkBlock(block, path);
    if (block.type === "tool_addition" || block.type === "tool_removal") checkToolChange(block, path, tools, betas);
    if (block.type === "tool_reference") checkReference(block.tool_name, tools);
  }
}

function checkBlock(block: Block, path: string): void {
  if (!block.type) reject(`${path}.type: Field required`);
  switch (block.type) {
    case "text":
      if (!block.text) reject(`${path}: text content blocks must be non-empty`);
      if (!/\S/.test(block.text)) reject(`${path}: text content blocks must contain non-whitespace text`);
      return;
    case "thinking":
      if (typeof block.thinking !== "string") reject(`${path}.thinking.thinking: Field required`);
      if (!block.signature) reject(`${path}.thinking.signature: Field required`);
      return;
    case "tool_use":
      if (!ID.test(block.id ?? "")) reject(`${path}.tool_use.id: String should match pattern '${ID.source}'`);
      if (!block.name) reject(`${path}.tool_use.name: String should have at least 1 character`);
      if (typeof block.input !== "object" || block.input === null || Array.isArray(block.input)) {
        reject(`${path}.tool_use.input: Input should be a valid dictionary`);
      }
      return;
    case "tool_result":
      if ("status" in block && "is_error" in block) reject(`${path}: \`status\` and \`is_error\` cannot both be set`);
      if (block.is_error && !block.content?.length) {
        reject(`${path}.tool_result: content cannot be empty if \`is_error\` is true`);
      }
  }
}

function checkToolChange(block: Block, path: string, tools: Set<string>, betas: string[]): void {
  const { name, definition } = block.tool as { name?: string; definition?: { name: string } };
  const isEnabled =
    betas.includes("inline-tools-2026-09-15") ||
    (!definition && betas.includes("mid-conversation-tool-changes-2026-07-01"));
  if (!isEnabled) reject(`${path}: Input tag '${block.type}' does not match any of the expected tags`);
  if (definition) tools.add(definition.name);
  else checkReference(name, tools);
}

function checkReference(name: unknown, tools: Set<string>): void {
  if (!tools.has(String(name))) reject(`Tool reference '${name}' not found in available tools`);
}
