import type { LimitGroup } from "./limit.ts";

export const pluginsLimits = {
  skillDescriptionMaxChars: {
    default: 1536,
    min: 1,
    description: "Characters of a skill's description in the listing.",
  },
  skillListingMaxChars: {
    default: 8000,
    env: "SLASH_COMMAND_TOOL_CHAR_BUDGET",
    description: "Budget for the list of skills that the model sees.",
  },
  skillReattachMaxChars: {
    default: 20_000,
    description: "Characters of each invoked skill that return after a compaction.",
  },
  skillReattachTotalChars: {
    default: 100_000,
    description: "Characters of all the skills that return after a compaction.",
  },
  definitionMaxBytes: { default: 1_048_576, min: 1, description: "Size of a skill, command or agent file." },
  pluginMaxBytes: { default: 536_870_912, min: 1, description: "Size of a plugin that is installed." },
  pluginMaxFiles: { default: 50_000, min: 1, description: "Files and folders in a plugin that is installed." },
  pluginFetchTimeoutMs: {
    default: 120_000,
    min: 1,
    env: "CLAUDE_CODE_PLUGIN_GIT_TIMEOUT_MS",
    description: "Wait for each step of fetching a plugin or marketplace.",
  },
  pluginKeepDays: {
    default: 14,
    description: "Days for which a replaced copy of a plugin stays, for sessions that still use it.",
  },
} satisfies LimitGroup;
