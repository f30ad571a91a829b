import { type Block, blocksOf, type RequestBody, type Usage } from "./messages.ts";
import { digest, partsOf } from "./prefix.ts";

const CHARACTERS_PER_TOKEN = 4;
const TOKENS_PER_ATTACHMENT = 1500;
const LOOK_BACK_BLOCKS = 20;
const MIN_CACHED_TOKENS = 1024;

export function tokensOf(blocks: Block[]): number {
  let tokens = 0;
  for (const block of blocks) {
    if (block.source?.type === "base64") tokens += TOKENS_PER_ATTACHMENT;
    else if (block.type === "tool_result") tokens += tokensOf([{ type: "id" }, ...blocksOf(block.content)]);
    else tokens += Math.ceil(JSON.stringify(block).length / CHARACTERS_PER_TOKEN);
  }
  return tokens;
}

export function promptTokens(body: RequestBody): number {
  return tokensOf(partsOf(body).map((part) => part.block));
}

/** A prompt cache whose entries never expire. A breakpoint writes its prefix and looks back for earlier writes. */
export class PromptCache {
  private readonly written = new Set<string>();

  bill(body: RequestBody): Pick<Usage, "input_tokens" | "cache_read_input_tokens" | "cache_creation_input_tokens"> {
    const prefixes = prefixesOf(body);
    let read = 0;
    const cacheable: Prefix[] = [];
    for (const [index, prefix] of prefixes.entries()) {
      if (!prefix.isBreakpoint) continue;
      const reachable = prefixes.slice(Math.max(0, index - LOOK_BACK_BLOCKS), index + 1);
      read = Math.max(read, reachable.findLast(({ key }) => this.written.has(key))?.tokens ?? 0);
      if (prefix.tokens >= MIN_CACHED_TOKENS) cacheable.push(prefix);
    }
    for (const { key } of cacheable) this.written.add(key);
    const cached = cacheable.at(-1)?.tokens ?? 0;
    return {
      input_tokens: (prefixes.at(-1)?.tokens ?? 0) - cached,
      cache_read_input_tokens: read,
      cache_creation_input_tokens: cached - read,
    };
  }
}

interface Prefix {
  key: string;
  tokens: number;
  isBreakpoint: boolean;
}

function prefixesOf(body: RequestBody): Prefix[] {
  const parts = partsOf(body);
  // A change to any of these loses the cached messages, but not the cached tools and system prompt.
  const settings = JSON.stringify([body.tool_choice, body.thinking, body.output_config?.effort]);
  let key = body.model;
  let tokens = 0;
  return parts.map(({ section, block, isBreakpoint }, index) => {
    const isMessage = section !== "tools" && section !== "prompt";
    key = digest(key, section, isMessage ? settings : "", JSON.stringify(block));
    tokens += tokensOf([block]);
    return { key, tokens, isBreakpoint: isBreakpoint || (Boolean(body.cache_control) && index === parts.length - 1) };
  });
}
