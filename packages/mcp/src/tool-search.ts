import { defineTool, isMcpName, type Session, type Tool, ToolError } from "@rein/core";
import type { Config } from "@rein/settings";
import * as z from "zod";
import callDescription from "./prompts/call-tool.md" with { type: "text" };
import searchDescription from "./prompts/tool-search.md" with { type: "text" };

export const TOOL_SEARCH = "ToolSearch";
const CALL_TOOL = "CallTool";
const NAME_WEIGHT = 3;

export interface SearchServices {
  config: Config;
  /** The tools that `session` is allowed, once the servers that are still starting have settled. */
  searchable(session: Session, signal: AbortSignal): Promise<Tool[]>;
  onFound(tools: Tool[], session: Session): void;
}

function wordsOf(text: string): string[] {
  const spaced = text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").toLowerCase();
  return (spaced.match(/[\p{L}\p{N}]+/gu) ?? []).map((word) => word.replace(/(?<=...)s$/, ""));
}

/** Tools by name, or else the best matches: rare words count most, and a name counts more than a description. */
function searchTools(tools: readonly Tool[], query: string, count: number): Tool[] {
  const names = query.replace(/^\s*select:/, "").split(/[\s,]+/);
  const named = tools.filter((tool) => names.some((name) => tool.name === name || tool.name.endsWith(`__${name}`)));
  if (/^\s*select:/.test(query) || names.every((name) => isMcpName(name) && named.length > 0)) return named;

  const ranked = tools.map((tool) => {
    const score = named.includes(tool) ? 1 : 0;
    return { tool, score, name: wordsOf(tool.name), description: wordsOf(tool.description) };
  });
  for (const term of new Set(wordsOf(query))) {
    const hits = (words: string[]): number => {
      if (words.includes(term)) return 1;
      return term.length > 2 || /\P{ASCII}/u.test(term) ? Number(words.some((word) => word.includes(term))) / 2 : 0;
    };
    const matches = ranked
      .map((entry) => ({ entry, weight: NAME_WEIGHT * hits(entry.name) + hits(entry.description) }))
      .filter(({ weight }) => weight > 0);
    for (const { entry, weight } of matches) entry.score += weight * Math.log(1 + tools.length / matches.length);
  }
  const best = ranked.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score);
  return best.slice(0, count).map(({ tool }) => tool);
}

/** The way to deferred tools. Schemas travel as text and calls through one fixed tool, so any provider will do. */
export function searchAndCallTools({ config, searchable, onFound }: SearchServices): Tool[] {
  const search = defineTool({
    name: TOOL_SEARCH,
    description: searchDescription,
    input: z.object({ query: z.string().min(1), max_results: z.int().min(1).optional() }),
    concurrent: true,
    access: () => ({ kind: "internal" }),
    title: ({ query }) => query,
    async run({ query, max_results = config.limits.toolSearchResults }, { session, signal }) {
      const tools = await searchable(session, signal);
      const found = searchTools(tools, query, max_results);
      onFound(found, session);
      const matches = found.map(({ name, description, jsonSchema }) => {
        return { name, description, input_schema: jsonSchema };
      });
      return { query, matches, total: tools.length };
    },
    render: ({ matches, total }) =>
      matches.map((match) => JSON.stringify(match)).join("\n") ||
      `None of the ${total} tools matches. Try other words.`,
  });
  const call = defineTool({
    name: CALL_TOOL,
    description: callDescription,
    input: z.object({ name: z.string(), input: z.looseObject({}).optional().describe("The tool's arguments.") }),
    redirect({ name, input = {} }) {
      if (name === CALL_TOOL) throw new ToolError(`Give the name of the tool to run, as ${TOOL_SEARCH} shows it.`);
      return { name, input };
    },
    access: () => ({ kind: "internal" }),
    title: ({ name }) => name,
    run: () => undefined,
    render: () => "",
  });
  return [search, call];
}
