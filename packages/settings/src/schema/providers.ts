import * as z from "zod";

export const providersKeys = {
  model: z.string().optional().describe("A model's alias or id."),
  fallbackModel: z
    .union([z.string(), z.array(z.string())])
    .optional()
    .describe("Models to try when the first is overloaded."),
  availableModels: z.array(z.string()).optional().describe("The only models that can be chosen."),
  modelOverrides: z.record(z.string(), z.string()).optional().describe("The provider's id by model id."),
  effortLevel: z.string().optional().describe("`low`, `medium`, `high` or `xhigh`."),
  alwaysThinkingEnabled: z.boolean().optional().describe("`false` turns thinking off."),
  apiKeyHelper: z.string().optional().describe("A command that prints the API key."),
};
