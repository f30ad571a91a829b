import { limitBody, ModelError, type Prices } from "@rein/core";
import * as z from "zod";
import { send, USER_AGENT } from "../http.ts";
import type { ProviderContext } from "../provider.ts";
import { type ChatServer, type Endpoint, endpointOf, isLocal } from "./server.ts";

/** What a server says of one of its models. */
export interface Discovered {
  contextWindow?: number;
  maxOutputTokens?: number;
  images?: boolean;
  prices?: Partial<Prices>;
  /** It drops the start of a prompt that is too long, where others refuse it. */
  truncates?: boolean;
}

const size = z.number().positive().optional().catch(undefined);
const perToken = z.coerce
  .number()
  .min(0)
  .transform((dollars) => dollars * 1e6)
  .optional()
  .catch(undefined);

const modelList = z.object({
  data: z
    .array(
      z.object({
        id: z.string(),
        owned_by: z.string().nullish(),
        max_model_len: size,
        context_length: size,
        context_window: size,
        top_provider: z.object({ max_completion_tokens: size }).nullish(),
        architecture: z.object({ input_modalities: z.array(z.string()).optional() }).nullish(),
        pricing: z
          .object({ prompt: perToken, completion: perToken, input_cache_read: perToken, input_cache_write: perToken })
          .nullish(),
      }),
    )
    .nullable(),
});
const llamaProps = z.object({
  default_generation_settings: z.object({ n_ctx: size }),
  modalities: z.object({ vision: z.boolean().optional() }).optional(),
});
const ollamaLoaded = z.object({ models: z.array(z.object({ name: z.string(), context_length: size })) });
const ollamaModel = z.object({ parameters: z.string().optional(), capabilities: z.array(z.string()).optional() });

export async function listModels(server: ChatServer, context: ProviderContext): Promise<string[]> {
  const endpoint = endpointOf(server, context);
  const response = await request(endpoint, `${endpoint.url}/models`, context.config.limits.modelLookupTimeoutMs);
  if (!response.ok) throw Object.assign(new Error(response.statusText), { status: response.status });
  const list = await parse(response, modelList);
  if (list) return (list.data ?? []).map(({ id }) => id);
  throw new ModelError(`${endpoint.url}/models is not a list of models. Check the address.`, { kind: "unknown" });
}

/** Asks only the configured server, on the routes of vLLM, OpenRouter, llama.cpp and Ollama. */
export async function discover(server: ChatServer, name: string, context: ProviderContext): Promise<Discovered> {
  const endpoint = endpointOf(server, context);
  if (server.name === "ollama") return discoverOllama(endpoint, name, context);
  const timeout = context.config.limits.modelLookupTimeoutMs;
  const list = await parse(await request(endpoint, `${endpoint.url}/models`, timeout), modelList);
  const entry = list?.data?.find(({ id }) => id === name || id === `${name}:latest`);
  const { pricing } = entry ?? {};
  const listed: Discovered = {
    contextWindow: entry?.max_model_len ?? entry?.context_length ?? entry?.context_window,
    maxOutputTokens: entry?.top_provider?.max_completion_tokens,
    images: entry?.architecture?.input_modalities?.includes("image"),
    prices: {
      input: pricing?.prompt,
      output: pricing?.completion,
      cacheRead: pricing?.input_cache_read,
      cacheWrite: pricing?.input_cache_write,
    },
  };
  if (listed.contextWindow || !isLocal(endpoint.url)) return listed;
  if (list?.data?.some((each) => each.owned_by === "library")) return discoverOllama(endpoint, name, context);
  // This is the size of one slot, where the model list has only the size that the model was trained for.
  const propsUrl = `${rootOf(endpoint)}/props?model=${encodeURIComponent(name)}`;
  const props = await parse(await request(endpoint, propsUrl, timeout), llamaProps);
  return { contextWindow: props?.default_generation_settings.n_ctx, images: props?.modalities?.vision };
}

/** Ollama picks a window when it loads a model, so the model is loaded first. */
async function discoverOllama(endpoint: Endpoint, name: string, { config }: ProviderContext): Promise<Discovered> {
  const { modelLookupTimeoutMs, apiTimeoutMs } = config.limits;
  const api = `${rootOf(endpoint)}/api`;
  const loadedWindow = async (): Promise<number | undefined> => {
    const loaded = await parse(await request(endpoint, `${api}/ps`, modelLookupTimeoutMs), ollamaLoaded);
    return loaded?.models.find((model) => model.name === name || model.name === `${name}:latest`)?.context_length;
  };
  const shown = await request(endpoint, `${api}/show`, modelLookupTimeoutMs, { model: name });
  if (shown.status === 404 && /model.*not found/i.test(await shown.clone().text())) {
    throw new ModelError(`Ollama has no model "${name}". Run \`ollama pull ${name}\`.`, { kind: "model_not_found" });
  }
  const model = await parse(shown, ollamaModel);
  const fixed = Number(/^num_ctx\s+(\d+)/m.exec(model?.parameters ?? "")?.[1]) || undefined;
  let contextWindow = await loadedWindow();
  if (!contextWindow && model) {
    await (await request(endpoint, `${api}/generate`, apiTimeoutMs, { model: name })).text();
    contextWindow = await loadedWindow();
  }
  return { contextWindow: contextWindow ?? fixed, images: model?.capabilities?.includes("vision"), truncates: true };
}

function rootOf({ url }: Endpoint): string {
  return url.replace(/\/v1$/, "");
}

function request({ headers }: Endpoint, url: string, timeoutMs: number, body?: object): Promise<Response> {
  return send(url, {
    method: body ? "POST" : "GET",
    headers: { "user-agent": USER_AGENT, "content-type": "application/json", ...headers },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(timeoutMs),
  }).then((response) => limitBody(response));
}

/** Undefined when the server lacks the route. */
async function parse<T>(response: Response, schema: z.ZodType<T>): Promise<T | undefined> {
  return schema.safeParse(await response.json().catch(() => undefined)).data;
}
