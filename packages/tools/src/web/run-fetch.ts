import { ModelError, perSession, type ToolContext, ToolError, textBlock, textOf, truncate } from "@rein/core";
import pageReader from "../prompts/page-reader.md" with { type: "text" };
import { fetchPage, type Page } from "./fetch-page.ts";
import type { WebServices } from "./services.ts";

export interface FetchOutput {
  url: string;
  code: number;
  codeText: string;
  bytes: number;
  result: string;
  durationMs: number;
}

interface FetchInput {
  url: string;
  prompt: string;
  offset?: number;
}

const ERROR_PAGE_CHARS = 1000;
const pagesOf = perSession(() => new Map<string, { page: Page; expires: number }>());

export async function runFetch(input: FetchInput, context: ToolContext, services: WebServices): Promise<FetchOutput> {
  const started = performance.now();
  const { url } = input;
  const { username, password } = new URL(url);
  if (username || password) throw new ToolError("WebFetch does not send credentials. Take them out of the URL.");
  const page = await cachedPage(url, context, services);
  const { code, codeText, bytes, redirect } = page;
  const result = redirect
    ? `${url} redirects to another host, which was not followed: ${redirect}\nTo go there, call WebFetch with that URL.`
    : await answer(input, page, context, services);
  return { url, code, codeText, bytes, result, durationMs: Math.round(performance.now() - started) };
}

async function cachedPage(
  url: string,
  { session, signal }: ToolContext,
  { config, secrets }: WebServices,
): Promise<Page> {
  const pages = pagesOf(session);
  const known = pages.get(url);
  if (known && known.expires > Date.now()) return known.page;
  const fetched = await fetchPage(url, config, signal);
  const page = { ...fetched, text: secrets.mask(fetched.text) };
  if (page.code >= 400) {
    throw new ToolError(
      `${url} answered ${page.code} ${page.codeText}.\n${truncate(page.text, ERROR_PAGE_CHARS)}`.trim(),
    );
  }
  pages.delete(url);
  // A local server's pages change with each edit to the project.
  if (!/^(localhost|127\.[\d.]+|\[::1\])$/.test(new URL(url).hostname)) {
    pages.set(url, { page, expires: Date.now() + config.limits.webFetchCacheMs });
  }
  for (const oldest of pages.keys()) if (pages.size > config.limits.webFetchCachePages) pages.delete(oldest);
  return page;
}

async function answer(
  input: FetchInput,
  page: Page,
  { session, signal }: ToolContext,
  services: WebServices,
): Promise<string> {
  const { url, prompt, offset = 0 } = input;
  const { limits } = services.config;
  const model = await services.smallModel(session);
  // A character for each token of the window leaves room to spare, even in a small local model.
  const end = offset + Math.min(limits.webFetchMaxChars, model.contextWindow);
  const text = page.text.slice(offset, end).toWellFormed();
  if (!text.trim()) return `There is no text here: the page has ${page.text.length} characters.`;
  const rest =
    end < page.text.length
      ? `\n[This covers characters ${offset}-${end} of ${page.text.length}. Continue with offset ${end}.]`
      : "";
  try {
    const { message } = await session.sample(
      {
        model,
        system: [textBlock(pageReader.trim())],
        tools: [],
        messages: [
          { role: "user", content: [textBlock(`<page url="${url}">\n${text}\n</page>\n\nQuestion: ${prompt}`)] },
        ],
        maxTokens: limits.webAnswerMaxTokens,
        thinking: { type: "disabled" },
      },
      "web-fetch",
      signal,
    );
    return (textOf(message.content).trim() || text) + rest;
  } catch (error) {
    if (!(error instanceof ModelError)) throw error;
    return `[${model.id} could not answer (${error.message}), so here is the page itself.]\n${text}${rest}`;
  }
}
