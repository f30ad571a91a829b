import { isSwitchedOn } from "@rein/settings";
import { ALIASES } from "../catalogue.ts";
import {
  cloudCredentials,
  exportToProcess,
  type HeaderValues,
  isolated,
  readHostPart,
  readKey,
  readUrl,
  setupError,
} from "../http.ts";
import { customHeaders, messagesClientOptions, messagesConnection } from "../messages/connection.ts";
import { describeClaude } from "../messages/describe.ts";
import type { ProviderContext, ProviderDefinition } from "../provider.ts";

const SCOPE = "https://ai.azure.com/.default";
const LOGIN_ADVICE = "Run `az login`, or set ANTHROPIC_FOUNDRY_API_KEY.";

export const foundry: ProviderDefinition = {
  name: "foundry",
  label: "Microsoft Foundry",
  servesClaude: true,
  switch: "CLAUDE_CODE_USE_FOUNDRY",
  variables: {
    apiKey: "ANTHROPIC_FOUNDRY_API_KEY",
    baseUrl: "ANTHROPIC_FOUNDRY_BASE_URL",
    resource: "ANTHROPIC_FOUNDRY_RESOURCE",
  },
  displaces: ["ANTHROPIC_FOUNDRY_AUTH_TOKEN", "CLAUDE_CODE_SKIP_FOUNDRY_AUTH"],
  requires: [["resource", "baseUrl"]],

  credentialSource({ env }) {
    const variable = ["ANTHROPIC_FOUNDRY_AUTH_TOKEN", "ANTHROPIC_FOUNDRY_API_KEY"].find((name) => env[name]);
    if (variable) return variable;
    if (isSwitchedOn(env.CLAUDE_CODE_SKIP_FOUNDRY_AUTH)) return "CLAUDE_CODE_SKIP_FOUNDRY_AUTH";
    return isSwitchedOn(env.CLAUDE_CODE_USE_FOUNDRY) ? "Microsoft Entra ID" : undefined;
  },

  describe: (name, context) => describeClaude(name, context, { webSearch: false }),

  list: async () => Object.values(ALIASES),

  async connect(context) {
    const baseURL = readUrl(context.env, "ANTHROPIC_FOUNDRY_BASE_URL");
    const resource = baseURL ? undefined : readHostPart(context.env, "ANTHROPIC_FOUNDRY_RESOURCE");
    if (!baseURL && !resource) {
      throw setupError("Foundry needs a resource. Set ANTHROPIC_FOUNDRY_RESOURCE, or run `rein auth login`.");
    }
    const { AnthropicFoundry } = await import("@anthropic-ai/foundry-sdk");
    // The client insists on a key. The headers from `authorize` replace it.
    const options = { ...messagesClientOptions(context), baseURL, resource, apiKey: "unused" };
    const client = isolated(() => new AnthropicFoundry(options));
    const credentials = await signIn(context);
    const noKey = { "x-api-key": customHeaders(context)["x-api-key"] ?? null };
    return messagesConnection(client, context, { authorize: async () => ({ ...noKey, ...(await credentials()) }) });
  },
};

async function signIn({ env, config }: ProviderContext): Promise<() => Promise<HeaderValues>> {
  const token = readKey(env, "ANTHROPIC_FOUNDRY_AUTH_TOKEN");
  if (token) return async () => ({ authorization: `Bearer ${token}` });
  const key = readKey(env, "ANTHROPIC_FOUNDRY_API_KEY");
  if (key) return async () => ({ "x-api-key": key });
  if (isSwitchedOn(env.CLAUDE_CODE_SKIP_FOUNDRY_AUTH)) return async () => ({});
  exportToProcess(config.settings.env, /^AZURE_/);
  const { DefaultAzureCredential, getBearerTokenProvider } = await import("@azure/identity");
  const entraToken = getBearerTokenProvider(new DefaultAzureCredential(), SCOPE);
  return async () => ({ authorization: `Bearer ${await cloudCredentials(entraToken(), "Azure", LOGIN_ADVICE)}` });
}
