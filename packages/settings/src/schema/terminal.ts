import * as z from "zod";

export const terminalKeys = {
  statusLine: z
    .looseObject({
      type: z.string().optional(),
      command: z.string(),
      padding: z.number().optional(),
      refreshInterval: z.number().optional(),
    })
    .optional()
    .describe("A command whose output replaces the footer."),
  theme: z.string().optional().describe("`auto`, `dark` or `light`."),
  verbose: z.boolean().optional().describe("Show tool output in full."),
  spinnerVerbs: z
    .looseObject({ mode: z.string().optional(), verbs: z.array(z.string()).optional() })
    .optional()
    .describe("Words for the spinner."),
  preferredNotifChannel: z.string().optional().describe("How the terminal calls for attention."),
  respectGitignore: z.boolean().optional().describe("`false` offers ignored files after `@`."),
};
