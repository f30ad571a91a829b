import * as z from "zod";

const price = z.number().min(0);

const modelFacts = {
  contextWindow: z.int().min(1).optional().describe("Tokens that fit in one request."),
  maxOutputTokens: z.int().min(1).optional().describe("Tokens in one reply."),
  images: z.boolean().optional().describe("`false` sends a note in place of each image."),
  prices: z
    .object({ input: price, output: price, cacheRead: price.optional() })
    .optional()
    .describe("US dollars per million tokens."),
};

const provider = z.object({
  baseUrl: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe("The address that `/chat/completions` is added to."),
  apiKeyEnv: z.string().optional().describe("The variable that holds the key."),
  headers: z.record(z.string(), z.string()).optional().describe("Sent with each request."),
  ...modelFacts,
  models: z.record(z.string(), z.object(modelFacts)).optional().describe("The same facts for single models."),
});

export const providersKeys = {
  model: z.string().optional().describe("A model's alias or id."),
  fallbackModel: z
    .union([z.string(), z.array(z.string())])
    .optional()
    .describe("Models to try when the first is overloaded."),
  availableModels: z.array(z.string()).optional().describe("The only models that can be chosen."),
  deniedModels: z.array(z.string()).optional().describe("Models that cannot be chosen."),
  allowedProviders: z
    .array(z.string())
    .optional()
    .describe(
      "Managed only: the providers that can be used. `customEndpoint` admits addresses that managed settings name.",
    ),
  providers: z.record(z.string(), provider).optional().describe("OpenAI-compatible servers, by name."),
  modelOverrides: z.record(z.string(), z.string()).optional().describe("The provider's id by model id."),
  effortLevel: z.string().optional().describe("`low`, `medium`, `high` or `xhigh`."),
  alwaysThinkingEnabled: z.boolean().optional().describe("`false` turns thinking off."),
  apiKeyHelper: z.string().optional().describe("A command that prints the API key."),
};
