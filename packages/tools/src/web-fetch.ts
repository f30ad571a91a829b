import { defineTool, type Tool } from "@rein/core";
import * as z from "zod";
import description from "./prompts/web-fetch.md" with { type: "text" };
import type { WebServices } from "./web/services.ts";

export function webFetchTool(services: WebServices): Tool {
  return defineTool({
    name: "WebFetch",
    description,
    input: z.object({
      url: z
        .string()
        .refine((url) => /^https?:$/.test(URL.parse(url)?.protocol ?? ""), "Give a whole http or https URL"),
      prompt: z.string(),
      offset: z.int().min(0).optional().describe("Characters to skip"),
    }),
    concurrent: true,
    access: ({ url }) => ({ kind: "fetch", url }),
    title: ({ url }) => url,
    run: async (input, context) => (await import("./web/run-fetch.ts")).runFetch(input, context, services),
    render: ({ result }) => result,
  });
}
