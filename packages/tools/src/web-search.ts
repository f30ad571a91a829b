import { defineTool, type Tool } from "@rein/core";
import * as z from "zod";
import description from "./prompts/web-search.md" with { type: "text" };
import type { WebServices } from "./web/services.ts";

export function webSearchTool(services: WebServices): Tool {
  const domains = z.array(z.string()).optional();
  return defineTool({
    name: "WebSearch",
    description,
    input: z.object({ query: z.string().trim().min(1), allowed_domains: domains, blocked_domains: domains }),
    concurrent: true,
    access: () => ({ kind: "external", readOnly: true }),
    title: ({ query }) => query,
    run: async (input, context) => (await import("./web/run-search.ts")).runSearch(input, context, services),
    render: ({ results }) =>
      results
        .map((found) =>
          typeof found === "string" ? found : found.content.map(({ title, url }) => `- ${title}: ${url}`).join("\n"),
        )
        .join("\n\n")
        .trim() || "The search found nothing.",
  });
}
