import { UserError } from "@rein/core";
import type { ModelFacts, ProviderContext } from "../provider.ts";
import { type Discovered, discover } from "./discovery.ts";
import { type ChatServer, endpointOf, isLocal } from "./server.ts";

/** Below this, the instructions and tools leave little room for work. */
const CRAMPED_WINDOW = 16_384;

export async function describeChatModel(
  server: ChatServer,
  name: string,
  context: ProviderContext,
): Promise<ModelFacts> {
  const { limits } = context.config;
  const stated = { ...server.settings, ...server.settings?.models?.[name] };
  const statedWindow = limits.modelContextWindow || stated.contextWindow;
  const mustAsk = !statedWindow || server.name === "ollama" || server.name === "openrouter";
  const found = mustAsk ? await discover(server, name, context) : {};
  const contextWindow = chooseWindow(server, name, statedWindow, found, context);
  const { input = 0, output = 0, cacheRead = input } = stated.prices ?? found.prices ?? {};
  const usualOutput = Math.min(limits.otherOutputTokens, Math.ceil(contextWindow / 4));
  return {
    wireName: name,
    displayName: name,
    contextWindow,
    maxOutputTokens: Math.min(
      limits.maxOutputTokens || stated.maxOutputTokens || usualOutput,
      found.maxOutputTokens ?? contextWindow,
    ),
    prices: { input, output, cacheRead, cacheWrite: found.prices?.cacheWrite ?? input },
    bindsThinking: false,
    acceptsSystemMessages: false,
    acceptsImages: stated.images ?? found.images ?? true,
    supportsWebSearch: false,
    truncates: found.truncates,
  };
}

function chooseWindow(
  server: ChatServer,
  name: string,
  stated: number | undefined,
  { contextWindow: reported, truncates }: Discovered,
  context: ProviderContext,
): number {
  const { config, options } = context;
  const id = `${server.name}/${name}`;
  if (reported) {
    if (reported < CRAMPED_WINDOW) {
      const how = truncates ? "Restart Ollama with OLLAMA_CONTEXT_LENGTH=65536" : "Give the server a larger one";
      options.onWarning?.(`${id} has a context window of only ${reported} tokens. ${how} if memory allows.`);
    }
    return Math.min(reported, stated ?? reported);
  }
  if (stated) return stated;
  const howToState = `Set REIN_CONTEXT_WINDOW, or "providers.${server.name}.contextWindow" in settings.`;
  if (truncates) {
    throw new UserError(`Ollama gave no context size for ${name}, and it cuts long prompts in silence. ${howToState}`);
  }
  const { assumedLocalWindow, assumedRemoteWindow } = config.limits;
  const assumed = isLocal(endpointOf(server, context).url) ? assumedLocalWindow : assumedRemoteWindow;
  options.onWarning?.(`The server gave no context size for ${id}, so rein assumes ${assumed} tokens. ${howToState}`);
  return assumed;
}
