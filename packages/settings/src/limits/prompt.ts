import type { LimitGroup } from "./limit.ts";

export const promptLimits = {
  instructionFileMaxBytes: {
    default: 4_194_304,
    min: 1,
    description: "Size above which an instruction file is skipped with a warning.",
  },
  gitStatusMaxChars: { default: 2000, min: 1, description: "Characters of `git status` that the model gets at start." },
  gitRecentCommits: { default: 5, description: "Recent commits that the model gets at start." },
  gitStatusWaitMs: { default: 1000, description: "How long the first request waits for `git status`." },
  memoryIndexMaxLines: { default: 200, min: 1, description: "Lines of a memory index recalled at start." },
  memoryIndexMaxChars: { default: 25_000, min: 1, description: "Characters of a memory index recalled at start." },
  memoryUpdateTokens: {
    default: 140_000,
    description: "Context size from which the agent is prompted to update its notes.",
  },
  memoryUpdateToolCalls: { default: 5, min: 1, description: "Fewest tool calls between two such prompts." },
  memoryUpdateGrowthTokens: { default: 10_000, description: "Least growth of the context between two such prompts." },
  staleTodoRounds: {
    default: 15,
    min: 1,
    description: "Rounds without an update before an unfinished todo list is pointed out.",
  },
  serialCallRounds: {
    default: 6,
    min: 2,
    description: "Rounds of a single read-only call before batching is suggested.",
  },
  elapsedReminderMs: {
    default: 1_800_000,
    min: 1,
    description: "Time that must pass before the model is told the time again.",
  },
  organisationLimitsMaxAgeMs: {
    default: 3_600_000,
    description: "Age at which the limits from `limitsUrl` are fetched again.",
  },
  organisationLimitsTimeoutMs: { default: 5000, min: 1, description: "Time allowed for fetching `limitsUrl`." },
} satisfies LimitGroup;
