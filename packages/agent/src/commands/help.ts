import type { Command } from "../feature.ts";

export const help: Command = {
  name: "help",
  description: "List the commands",
  run: (_args, { agent }) => ({
    text: agent
      .commands()
      .map(({ name, argumentHint, description }) => `${`/${name} ${argumentHint ?? ""}`.padEnd(30)}  ${description}`)
      .sort()
      .join("\n"),
  }),
};
