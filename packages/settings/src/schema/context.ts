import * as z from "zod";

export const contextKeys = {
  autoCompactEnabled: z.boolean().optional().describe("`false` turns auto-compaction off."),
  autoCompactWindow: z.number().optional().describe("A smaller window to compact within, in tokens."),
  promptCacheTtl: z.enum(["5m", "1h"]).optional().describe("How long the prompt cache lasts."),
};
