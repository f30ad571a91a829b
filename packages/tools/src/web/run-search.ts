import { type AssistantBlock, type Message, type ToolContext, ToolError, textBlock } from "@rein/core";
import * as z from "zod";
import searcher from "../prompts/searcher.md" with { type: "text" };
import type { WebServices } from "./services.ts";

interface SearchInput {
  query: string;
  allowed_domains?: string[];
  blocked_domains?: string[];
}

type Finding = string | { tool_use_id: string; content: { title: string; url: string }[] };

export interface SearchOutput {
  query: string;
  durationSeconds: number;
  searchCount: number;
  results: Finding[];
}

const resultSchema = z.object({
  tool_use_id: z.string(),
  content: z.union([z.array(z.object({ title: z.string(), url: z.string() })), z.object({ error_code: z.string() })]),
});

export async function runSearch(
  input: SearchInput,
  { session, signal }: ToolContext,
  services: WebServices,
): Promise<SearchOutput> {
  const started = performance.now();
  const { limits } = services.config;
  const { query } = input;
  const [allowed_domains, blocked_domains] = [input.allowed_domains, input.blocked_domains].map((list) =>
    list?.length ? list : undefined,
  );
  if (allowed_domains && blocked_domains) throw new ToolError("Give allowed_domains or blocked_domains, not both.");
  const calls = Number(session.transcript.state("webSearches") ?? 0);
  if (calls >= limits.webSearchMaxCalls) {
    const notice = `This conversation has used its ${calls} searches. Go on with what you have.`;
    return { query, durationSeconds: 0, searchCount: 0, results: [notice] };
  }
  session.record({ type: "state", key: "webSearches", value: calls + 1 });

  const small = await services.smallModel(session);
  const request = {
    model: small.supportsWebSearch ? small : session.model,
    system: [textBlock(searcher.trim())],
    tools: [
      {
        type: "web_search_20250305",
        name: "web_search",
        max_uses: limits.webSearchMaxUses,
        allowed_domains,
        blocked_domains,
      },
    ],
    maxTokens: limits.webAnswerMaxTokens,
    thinking: { type: "disabled" } as const,
  };
  const question: Message = { role: "user", content: [textBlock(query)] };
  const blocks: AssistantBlock[] = [];
  for (let round = 0; round < limits.webSearchMaxUses; round++) {
    const messages: Message[] = round === 0 ? [question] : [question, { role: "assistant", content: [...blocks] }];
    const { message } = await session.sample({ ...request, messages }, "web-search", signal);
    blocks.push(...message.content);
    if (message.stop_reason !== "pause_turn") break;
  }
  const searchCount = blocks.filter(({ type }) => type === "web_search_tool_result").length;
  return { query, durationSeconds: (performance.now() - started) / 1000, searchCount, results: findingsOf(blocks) };
}

function findingsOf(blocks: AssistantBlock[]): Finding[] {
  const findings: Finding[] = [];
  for (const [index, block] of blocks.entries()) {
    // Citations split one sentence over several blocks.
    if (block.type === "text")
      findings.push(blocks[index - 1]?.type === "text" ? `${findings.pop()}${block.text}` : block.text);
    if (block.type !== "web_search_tool_result") continue;
    const { tool_use_id, content } = resultSchema.parse(block);
    findings.push(Array.isArray(content) ? { tool_use_id, content } : `A search failed: ${content.error_code}.`);
  }
  return findings;
}
