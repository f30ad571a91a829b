import type { AgentDefinition } from "@rein/core";
import explore from "./prompts/explore.md" with { type: "text" };
import generalPurpose from "./prompts/general-purpose.md" with { type: "text" };
import plan from "./prompts/plan.md" with { type: "text" };

const READERS = ["Read", "Grep", "Glob", "Bash", "WebFetch", "WebSearch"];

export const GENERAL_PURPOSE: AgentDefinition = {
  name: "general-purpose",
  description: "Any task of several steps, with all tools. The default.",
  source: "built-in",
  prompt: () => generalPurpose,
};

/** Keeps its parent's system prompt and tools, so it has none of its own. */
export const FORK: AgentDefinition = { name: "fork", description: "", source: "built-in", prompt: () => "" };

export const BUILT_IN_AGENTS: readonly AgentDefinition[] = [
  GENERAL_PURPOSE,
  {
    name: "Explore",
    description: "Finds code and answers questions about it. Changes nothing.",
    source: "built-in",
    prompt: () => explore,
    tools: READERS,
    omitClaudeMd: true,
  },
  {
    name: "Plan",
    description: "Studies the code and designs a change. Changes nothing.",
    source: "built-in",
    prompt: () => plan,
    tools: READERS,
    omitClaudeMd: true,
  },
];
