import { isSwitchedOn } from "@rein/settings";
import { ALIASES, CLAUDE_MODELS, identifyClaude } from "../catalogue.ts";
import { cloudCredentials, exportToProcess, isolated, readHostPart, readKey, readUrl } from "../http.ts";
import { messagesClientOptions, messagesConnection } from "../messages/connection.ts";
import { describeClaude, REGIONAL_SURCHARGE } from "../messages/describe.ts";
import type { ProviderDefinition } from "../provider.ts";

export const bedrock: ProviderDefinition = {
  name: "bedrock",
  label: "Amazon Bedrock",
  servesClaude: true,
  switch: "CLAUDE_CODE_USE_BEDROCK",
  variables: {
    apiKey: "AWS_BEARER_TOKEN_BEDROCK",
    baseUrl: "ANTHROPIC_BEDROCK_BASE_URL",
    region: "AWS_REGION",
    awsProfile: "AWS_PROFILE",
  },
  displaces: ["CLAUDE_CODE_SKIP_BEDROCK_AUTH"],
  requires: [["region"]],

  credentialSource({ env }) {
    if (isSwitchedOn(env.CLAUDE_CODE_SKIP_BEDROCK_AUTH)) return "CLAUDE_CODE_SKIP_BEDROCK_AUTH";
    if (env.AWS_BEARER_TOKEN_BEDROCK) return "AWS_BEARER_TOKEN_BEDROCK";
    return isSwitchedOn(env.CLAUDE_CODE_USE_BEDROCK) ? "the AWS credential chain" : undefined;
  },

  describe: (name, context) =>
    describeClaude(name, context, {
      wireName,
      surcharge: (id) => (/(^|\/)global\./.test(id) ? 1 : REGIONAL_SURCHARGE),
      webSearch: false,
    }),

  list: async () => Object.values(ALIASES),

  async connect(context) {
    const { env, config } = context;
    exportToProcess(config.settings.env, /^AWS_/);
    const { AnthropicBedrock } = await import("@anthropic-ai/bedrock-sdk");
    const { fromNodeProviderChain } = await import("@aws-sdk/credential-providers");
    const awsRegion = readHostPart(env, "AWS_REGION") ?? readHostPart(env, "AWS_DEFAULT_REGION") ?? "us-east-1";
    const skipAuth = isSwitchedOn(env.CLAUDE_CODE_SKIP_BEDROCK_AUTH);
    const apiKey = readKey(env, "AWS_BEARER_TOKEN_BEDROCK");
    const newChain = (): ReturnType<typeof fromNodeProviderChain> =>
      fromNodeProviderChain({ profile: env.AWS_PROFILE || undefined, ignoreCache: true });
    let chain = newChain();
    const client = isolated(
      () =>
        new AnthropicBedrock({
          ...messagesClientOptions(context),
          baseURL: readUrl(env, "ANTHROPIC_BEDROCK_BASE_URL"),
          awsRegion,
          apiKey,
          skipAuth,
          providerChainResolver: async () => chain,
        }),
    );
    const body = { anthropic_version: "bedrock-2023-05-31" };
    if (skipAuth || apiKey) return messagesConnection(client, context, { body });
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
  },
};

function wireName(id: string): string {
  const short = identifyClaude(id)?.id ?? id;
  const snapshot = CLAUDE_MODELS[short]?.snapshot;
  return `global.anthropic.${snapshot ? `${short}-${snapshot}-v1:0` : id}`;
}
