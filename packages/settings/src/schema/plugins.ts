import * as z from "zod";

export const pluginsKeys = {
  enabledPlugins: z.record(z.string(), z.unknown()).optional().describe("`true` or `false` by `plugin@marketplace`."),
  extraKnownMarketplaces: z.record(z.string(), z.looseObject({})).optional().describe("Marketplaces by name."),
  pluginConfigs: z
    .record(z.string(), z.looseObject({ options: z.record(z.string(), z.unknown()).optional() }))
    .optional()
    .describe("Options by plugin."),
  skillOverrides: z
    .record(z.string(), z.string())
    .optional()
    .describe("`on`, `name-only`, `user-invocable-only` or `off` by skill."),
  disableSkillShellExecution: z.boolean().optional().describe("Skills and commands run no inline shell."),
  agent: z.string().optional().describe("The agent definition that the main conversation runs as."),
};
