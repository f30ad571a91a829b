import { type AgentDefinition, defuseTags, oneLine } from "@rein/core";

const SHORTEST_USEFUL_DESCRIPTION = 40;

/** The agent types for the model, in about `budget` characters: descriptions shrink first, then go. */
export function describeRoster(definitions: readonly AgentDefinition[], budget: number): string {
  const names = definitions.reduce((sum, { name }) => sum + name.length + 5, 0);
  const share = Math.floor((budget - names) / definitions.length);
  const lines = definitions.map(({ name, description, source }) => {
    if (source === "built-in") return `- ${name}: ${description}`;
    return share < SHORTEST_USEFUL_DESCRIPTION ? `- ${name}` : `- ${name}: ${oneLine(description, share)}`;
  });
  return defuseTags(`Types for the Agent tool:\n${lines.join("\n")}`);
}
