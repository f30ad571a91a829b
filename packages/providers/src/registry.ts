import { UserError } from "@rein/core";
import type { Config } from "@rein/settings";
import { anthropic } from "./definitions/anthropic.ts";
import { bedrock, mantle } from "./definitions/bedrock.ts";
import { compatible, namedServer, ollama, openai, openrouter } from "./definitions/compatible.ts";
import { foundry } from "./definitions/foundry.ts";
import { vertex } from "./definitions/vertex.ts";
import type { ProviderDefinition } from "./provider.ts";

const PROVIDERS = [anthropic, bedrock, mantle, vertex, foundry];
const CHAT_SERVERS = [openai, openrouter, ollama];

/** The built-in providers, then those that settings add. */
export function providerDefinitions({ settings: { providers = {} } }: Config): ProviderDefinition[] {
  const added = Object.keys(providers).filter((name) => !CHAT_SERVERS.some((server) => server.name === name));
  const taken = added.find((name) => name.includes("/") || PROVIDERS.some((provider) => provider.name === name));
  if (taken) throw new UserError(`"providers.${taken}" in settings is a built-in's name or holds a slash. Rename it.`);
  const servers = [...CHAT_SERVERS, ...added.map(namedServer)];
  return [...PROVIDERS, ...servers.map((server) => compatible(server, providers[server.name]))];
}
