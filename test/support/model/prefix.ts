import { type Block, blocksOf, type RequestBody } from "./messages.ts";

/** One unit of the prompt, without its cache marker. */
export interface Part {
  /** `tools`, `prompt` (the system prompt), or a message's role. */
  section: string;
  block: Block;
  isBreakpoint: boolean;
}

/** The prompt in the order that the service reads it: tools, system prompt, messages. */
export function partsOf(body: RequestBody): Part[] {
  const tools = (body.tools ?? []).filter((tool) => !tool.defer_loading);
  return [
    ...tools.map((tool) => toPart("tools", { type: "custom", ...tool })),
    ...blocksOf(body.system).map((block) => toPart("prompt", block)),
    ...body.messages.flatMap(({ role, content }) => blocksOf(content).map((block) => toPart(role, block))),
  ];
}

function toPart(section: string, { cache_control, ...block }: Block): Part {
  if (block.type !== "tool_result") return { section, block, isBreakpoint: Boolean(cache_control) };
  const children = blocksOf(block.content).map((child) => toPart(section, child));
  return {
    section,
    block: { ...block, content: children.map((child) => child.block) },
    isBreakpoint: Boolean(cache_control) || children.some((child) => child.isBreakpoint),
  };
}

export function digest(...texts: string[]): string {
  return Bun.hash(texts.join("\0")).toString(36);
}
