import { EFFORTS, UserError } from "@rein/core";
import type { Command } from "../feature.ts";

export const effort: Command = {
  name: "effort",
  description: "Show or change how hard the model thinks",
  argumentHint: "[level]",
  run(name, { agent, session }) {
    const level = EFFORTS.find((known) => known === name);
    if (level || name === "auto") agent.setEffort(level);
    else if (name) throw new UserError(`"${name}" is not an effort level. Choose auto, ${EFFORTS.join(", ")}.`);
    return { text: `The effort is ${session.effort ?? "the model's default"}.` };
  },
};
