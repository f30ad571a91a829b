import * as z from "zod";

export const hooksKeys = {
  hooks: z.record(z.string(), z.unknown()).optional().describe("Handlers by event."),
  disableAllHooks: z.boolean().optional().describe("Turns off hooks and the status line."),
  allowManagedHooksOnly: z.boolean().optional().describe("Managed only: run no other hooks."),
  allowedHttpHookUrls: z.array(z.string()).optional().describe("URL patterns that HTTP hooks can call."),
  httpHookAllowedEnvVars: z.array(z.string()).optional().describe("Variables that HTTP hooks can put in headers."),
};
