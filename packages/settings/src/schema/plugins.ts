import * as z from "zod";

const sources = z.array(z.record(z.string(), z.unknown())).optional();

export const pluginsKeys = {
  enabledPlugins: z.record(z.string(), z.unknown()).optional().describe("`true` or `false` by `plugin@marketplace`."),
  extraKnownMarketplaces: z.record(z.string(), z.looseObject({})).optional().describe("Marketplaces by name."),
  additionalMarketplaces: z
    .record(z.string(), z.looseObject({}))
    .optional()
    .describe("Same as `extraKnownMarketplaces`."),
  strictKnownMarketplaces: sources.describe("Managed only: the only marketplace sources that may be used."),
  allowedMarketplaces: sources.describe("Same as `strictKnownMarketplaces`."),
  blockedMarketplaces: sources.describe("Managed only: marketplace sources that may not be used."),
  strictPluginOnlyCustomization: z
    .union([z.boolean(), z.array(z.string())])
    .optional()
    .describe("Managed only: `skills`, `agents`, `hooks` or `mcp` come from plugins and managed files alone."),
  disableSideloadFlags: z
    .boolean()
    .optional()
    .describe("Managed only: refuses `--plugin-dir`, `--agents` and `--mcp-config`."),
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
