import * as z from "zod";

export const permissionsKeys = {
  permissions: z
    .looseObject({
      allow: z.array(z.string()).optional().describe("Rules for calls that run unasked."),
      ask: z.array(z.string()).optional().describe("Rules for calls that always ask."),
      deny: z.array(z.string()).optional().describe("Rules for calls that never run."),
      defaultMode: z.string().optional().describe("The permission mode at start."),
      additionalDirectories: z.array(z.string()).optional().describe("More directories to treat as the project's."),
      disableBypassPermissionsMode: z.string().optional().describe("`disable` forbids bypass mode."),
      blockReadsOutsideWorkingDirectories: z.boolean().optional().describe("File tools refuse to read elsewhere."),
      blockWritesOutsideWorkingDirectories: z.boolean().optional().describe("File tools refuse to write elsewhere."),
      denyInsteadOfPrompting: z.boolean().optional().describe("Every question becomes a denial."),
    })
    .optional()
    .describe("What the agent may do."),
  maskSecrets: z.boolean().optional().describe("`false` lets tokens and private keys in tool output reach the model."),
  allowManagedPermissionRulesOnly: z.boolean().optional().describe("Managed only: ignore rules from other sources."),
};
