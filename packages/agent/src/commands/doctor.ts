import type { Command } from "../feature.ts";

export const doctor: Command = {
  name: "doctor",
  description: "List all that rein found here, and what is wrong",
  async run(_args, { agent, session, signal }) {
    const { describeExamination, examine } = await import("../doctor/examine.ts");
    return { text: describeExamination(await examine(agent.runtime, session, signal)) };
  },
};
