import type { ChatServer } from "../chat/server.ts";
import type { ProviderDefinition } from "../provider.ts";

export const openai: ChatServer = {
  name: "openai",
  label: "OpenAI",
  keyVariable: "OPENAI_API_KEY",
  urlVariable: "OPENAI_BASE_URL",
  defaultUrl: "https://api.openai.com/v1",
};

export const openrouter: ChatServer = {
  name: "openrouter",
  label: "OpenRouter",
  keyVariable: "OPENROUTER_API_KEY",
  urlVariable: "OPENROUTER_BASE_URL",
  defaultUrl: "https://openrouter.ai/api/v1",
};

export const ollama: ChatServer = {
  name: "ollama",
  label: "Ollama",
  keyVariable: "OLLAMA_API_KEY",
  urlVariable: "OLLAMA_HOST",
  defaultUrl: "http://127.0.0.1:11434",
  keyless: true,
};

/** A server that only settings know. It shares no variable with any other. */
export function namedServer(name: string): ChatServer {
  const prefix = `REIN_${name.toUpperCase().replace(/\W/g, "_")}`;
  return { name, label: name, keyVariable: `${prefix}_API_KEY`, urlVariable: `${prefix}_BASE_URL`, keyless: true };
}

/** A provider that speaks OpenAI's chat completions. All that it needs at run time loads on first use. */
export function compatible(base: ChatServer, settings: ChatServer["settings"]): ProviderDefinition {
  const server = { ...base, settings, keyVariable: settings?.apiKeyEnv ?? base.keyVariable };
  const { name, label, keyVariable, urlVariable } = server;
  return {
    name,
    label,
    servesClaude: false,
    variables: { apiKey: keyVariable, baseUrl: urlVariable },
    urlInSettings: settings?.baseUrl,
    requires: server.keyless ? [] : [["apiKey", "baseUrl"]],
    credentialSource({ env }) {
      if (env[keyVariable]) return keyVariable;
      if (env[urlVariable]) return `${urlVariable} (no key)`;
      return settings?.baseUrl && "settings (no key)";
    },
    describe: async (model, context) => (await import("../chat/describe.ts")).describeChatModel(server, model, context),
    list: async (context) => (await import("../chat/discovery.ts")).listModels(server, context),
    connect: async (context) => (await import("../chat/connection.ts")).chatConnection(server, context),
  };
}
