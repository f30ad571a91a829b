import type { Command } from "../feature.ts";

export const clear: Command = {
  name: "clear",
  aliases: ["reset", "new"],
  description: "Start a new conversation",
  async run(_args, { agent }) {
    await agent.switchTo();
    return { text: "" };
  },
};
