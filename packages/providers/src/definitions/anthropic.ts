import type { BaseAnthropic } from "@anthropic-ai/sdk/client";
import { type HeaderValues, isolated, readKey, readUrl, setupError } from "../http.ts";
import { KeyHelper } from "../key-helper.ts";
import { customHeaders, messagesClientOptions, messagesConnection } from "../messages/connection.ts";
import { describeClaude } from "../messages/describe.ts";
import type { ProviderContext, ProviderDefinition } from "../provider.ts";

export const anthropic: ProviderDefinition = {
  name: "anthropic",
  label: "Anthropic",
  servesClaude: true,
  variables: { apiKey: "ANTHROPIC_API_KEY", baseUrl: "ANTHROPIC_BASE_URL" },
  displaces: ["ANTHROPIC_AUTH_TOKEN"],
  requires: [["apiKey"]],
  credentialSource,
  describe: (name, context) => describeClaude(name, context, { webSearch: true }),

  async list(context) {
    const { client, authorize } = await signIn(context);
    const page = await client.get<{ data: { id: string }[] }>("/v1/models", {
      query: { limit: 1000 },
      headers: await authorize(),
      timeout: context.config.limits.modelLookupTimeoutMs,
    });
    return page.data.map(({ id }) => id);
  },

  async connect(context) {
    const { client, ...dialect } = await signIn(context);
    return messagesConnection(client, context, dialect);
  },
};

function credentialSource({ env, config }: ProviderContext): string | undefined {
  if (env.ANTHROPIC_API_KEY?.trim()) return "ANTHROPIC_API_KEY";
  if (env.ANTHROPIC_AUTH_TOKEN?.trim()) return "ANTHROPIC_AUTH_TOKEN";
  if (config.settings.apiKeyHelper) return "apiKeyHelper";
  const inHeaders = /^\s*(authorization|x-api-key)\s*:/im.test(env.ANTHROPIC_CUSTOM_HEADERS ?? "");
  return inHeaders ? "ANTHROPIC_CUSTOM_HEADERS" : undefined;
}

async function signIn(context: ProviderContext): Promise<{
  client: BaseAnthropic;
  authorize(): Promise<HeaderValues>;
  renewCredentials?(): void;
}> {
  const { env, config } = context;
  const source = credentialSource(context);
  if (!source) {
    throw setupError(
      "No API key is set. Run `rein auth login`, or set ANTHROPIC_API_KEY. For a local model, pass --model ollama/NAME.",
    );
  }
  const baseURL = readUrl(env, "ANTHROPIC_BASE_URL");
  const { BaseAnthropic } = await import("@anthropic-ai/sdk/client");
  // Given any key, the SDK looks for no credential files. The headers below replace the one that it makes of it.
  const client = isolated(() => new BaseAnthropic({ ...messagesClientOptions(context), baseURL, apiKey: "unused" }));
  const custom = customHeaders(context);
  const headers = (key: string | undefined, token: string | undefined): HeaderValues => ({
    "x-api-key": custom["x-api-key"] ?? key ?? null,
    authorization: custom.authorization ?? (token ? `Bearer ${token}` : null),
  });
  if (source !== "apiKeyHelper") {
    const fixed = headers(readKey(env, "ANTHROPIC_API_KEY"), readKey(env, "ANTHROPIC_AUTH_TOKEN"));
    return { client, authorize: async () => fixed };
  }
  const helper = new KeyHelper(config.settings.apiKeyHelper ?? "", config);
  return {
    client,
    authorize: () => helper.key().then((key) => headers(key, key)),
    renewCredentials: () => helper.forget(),
  };
}
