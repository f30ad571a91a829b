import type { Command } from "../feature.ts";

export const model: Command = {
  name: "model",
  description: "Show or change the model",
  argumentHint: "[name]",
  async run(name, { agent, session }) {
    if (name) await agent.setModel(name);
    return { text: `The model is ${session.model.displayName} (${session.model.id}).` };
  },
};
