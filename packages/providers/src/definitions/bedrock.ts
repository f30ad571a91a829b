import { isSwitchedOn } from "@rein/settings";
import { ALIASES, CLAUDE_MODELS, identifyClaude } from "../catalogue.ts";
import { cloudCredentials, exportToProcess, isolated, readHostPart, readKey, readUrl } from "../http.ts";
import { messagesClientOptions, messagesConnection } from "../messages/connection.ts";
import { describeClaude, REGIONAL_SURCHARGE } from "../messages/describe.ts";
import type { Connection, ProviderContext, ProviderDefinition } from "../provider.ts";

/** Bedrock has two endpoints, which take the same credentials. */
interface Endpoint {
  name: string;
  label: string;
  switch: string;
  urlVariable: string;
  skipVariable: string;
  client: "AnthropicBedrock" | "AnthropicBedrockMantle";
  body?: { anthropic_version: string };
  wireName(id: string): string;
}

export const bedrock = define({
  name: "bedrock",
  label: "Amazon Bedrock",
  switch: "CLAUDE_CODE_USE_BEDROCK",
  urlVariable: "ANTHROPIC_BEDROCK_BASE_URL",
  skipVariable: "CLAUDE_CODE_SKIP_BEDROCK_AUTH",
  client: "AnthropicBedrock",
  body: { anthropic_version: "bedrock-2023-05-31" },
  wireName(id) {
    const short = identifyClaude(id)?.id ?? id;
    const snapshot = CLAUDE_MODELS[short]?.snapshot;
    return `global.anthropic.${snapshot ? `${short}-${snapshot}-v1:0` : id}`;
  },
});

export const mantle = define({
  name: "mantle",
  label: "Amazon Bedrock (Mantle)",
  switch: "CLAUDE_CODE_USE_MANTLE",
  urlVariable: "ANTHROPIC_BEDROCK_MANTLE_BASE_URL",
  skipVariable: "CLAUDE_CODE_SKIP_MANTLE_AUTH",
  client: "AnthropicBedrockMantle",
  wireName: (id) => `anthropic.${id}`,
});

function define(endpoint: Endpoint): ProviderDefinition {
  const { name, label, urlVariable, skipVariable, wireName } = endpoint;
  const surcharge = (id: string): number => (/(^|\/)global\./.test(id) ? 1 : REGIONAL_SURCHARGE);
  return {
    name,
    label,
    servesClaude: true,
    switch: endpoint.switch,
    variables: {
      apiKey: "AWS_BEARER_TOKEN_BEDROCK",
      baseUrl: urlVariable,
      region: "AWS_REGION",
      awsProfile: "AWS_PROFILE",
    },
    displaces: [skipVariable],
    requires: [["region"]],
    credentialSource({ env }) {
      if (!isSwitchedOn(env[endpoint.switch])) return undefined;
      if (isSwitchedOn(env[skipVariable])) return skipVariable;
      return env.AWS_BEARER_TOKEN_BEDROCK ? "AWS_BEARER_TOKEN_BEDROCK" : "the AWS credential chain";
    },
    describe: (model, context) => describeClaude(model, context, { wireName, surcharge, webSearch: false }),
    list: async () => Object.values(ALIASES),
    connect: (context) => connect(endpoint, context),
  };
}

async function connect(endpoint: Endpoint, context: ProviderContext): Promise<Connection> {
  const { env, config } = context;
  exportToProcess(config.settings.env, /^AWS_/);
  const { AnthropicBedrock, AnthropicBedrockMantle } = await import("@anthropic-ai/bedrock-sdk");
  const { fromNodeProviderChain } = await import("@aws-sdk/credential-providers");
  const newChain = (): ReturnType<typeof fromNodeProviderChain> =>
    fromNodeProviderChain({ profile: env.AWS_PROFILE || undefined, ignoreCache: true });
  let chain = newChain();
  const options = {
    ...messagesClientOptions(context),
    baseURL: readUrl(env, endpoint.urlVariable),
    awsRegion: readHostPart(env, "AWS_REGION") ?? readHostPart(env, "AWS_DEFAULT_REGION") ?? "us-east-1",
    apiKey: readKey(env, "AWS_BEARER_TOKEN_BEDROCK"),
    skipAuth: isSwitchedOn(env[endpoint.skipVariable]),
    providerChainResolver: async () => chain,
  };
  const client = isolated(() => new ({ AnthropicBedrock, AnthropicBedrockMantle })[endpoint.client](options));
  const { body } = endpoint;
  if (options.skipAuth || options.apiKey) return messagesConnection(client, context, { body });
  return messagesConnection(client, context, {
    body,
    async authorize() {
      await cloudCredentials(chain(), "AWS", "Run `aws sso login`, or set AWS_PROFILE or AWS_BEARER_TOKEN_BEDROCK.");
      return {};
    },
    renewCredentials() {
      chain = newChain();
    },
  });
}
