import { call, systemOf, type World } from "../support/fixture.ts";

export const BYPASS = ["--dangerously-skip-permissions"];
export const agent = (prompt: string, extra: object = {}) => call("Agent", { description: "a task", prompt, ...extra });
export const bash = (command: string) => call("Bash", { command });
export const isSubagent = (request) => !systemOf(request).includes("You are rein");

/** Writes one of the user's agents. JSON is YAML too. */
export function define(world: World, name: string, fields: object = {}) {
  const lines = Object.entries({ name, description: "d", ...fields }).map(
    ([key, value]) => `${key}: ${JSON.stringify(value)}`,
  );
  world.write({ [`~/.claude/agents/${name}.md`]: `---\n${lines.join("\n")}\n---\nI am ${name}.` });
}
