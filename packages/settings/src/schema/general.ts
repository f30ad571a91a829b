import * as z from "zod";

export const generalKeys = {
  $schema: z.string().optional().describe("Ignored; editors use it."),
  env: z
    .record(z.string(), z.union([z.string(), z.number(), z.boolean()]).transform(String))
    .optional()
    .describe("Variables for rein and all that it starts; they override the shell's."),
  limits: z.record(z.string(), z.unknown()).optional().describe("Numbers from the limits table, by name."),
  limitsUrl: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe("Managed only: a URL that serves the organisation's limits as JSON."),
  cleanupPeriodDays: z
    .number()
    .min(0)
    .optional()
    .describe("Days after which transcripts are deleted; 0 or unset keeps them. Ignored in a project's files."),
  language: z.string().optional().describe("The language that the agent replies in."),
  outputStyle: z.string().optional().describe("The name of an output style."),
  attribution: z
    .union([
      z.boolean(),
      z.looseObject({
        commit: z
          .string()
          .optional()
          .describe("The commit trailer; `{model}` is the model's name, and empty means none."),
        pr: z.string().optional().describe("The pull request footer; empty means none."),
        commitTrailers: z.boolean().optional().describe("`false` turns the commit trailer off."),
      }),
    ])
    .optional()
    .describe("How commits and pull requests credit the agent; `false` turns both off."),
  includeCoAuthoredBy: z
    .boolean()
    .optional()
    .describe("`false` turns attribution off, unless `attribution` sets a text."),
  includeGitInstructions: z
    .boolean()
    .optional()
    .describe("`false` leaves out the git status and the guidance on commits."),
  claudeMd: z.string().optional().describe("Managed only: instructions for every session."),
  claudeMdExcludes: z.array(z.string()).optional().describe("Globs of absolute paths of instruction files to skip."),
  autoMemoryEnabled: z.boolean().optional().describe("`false` turns memory off."),
  autoMemoryDirectory: z.string().optional().describe("The memory folder, absolute or under `~/`."),
};
