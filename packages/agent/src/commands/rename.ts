import { UserError } from "@rein/core";
import type { Command } from "../feature.ts";

export const rename: Command = {
  name: "rename",
  description: "Name this conversation",
  argumentHint: "<title>",
  run(title, { agent }) {
    if (!title) throw new UserError("Give the new name, as in /rename fix the parser.");
    agent.rename(title);
    return { text: `This conversation is now "${title}".` };
  },
};
