import { EFFORTS, formatCount, UserError } from "@rein/core";
import type { Command, Feature } from "../feature.ts";

const help: Command = {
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

const clear: Command = {
  name: "clear",
  aliases: ["reset", "new"],
  description: "Start a new conversation",
  async run(_args, { agent }) {
    await agent.switchTo();
    return { text: "" };
  },
};

const model: Command = {
  name: "model",
  description: "Show or change the model",
  argumentHint: "[name]",
  async run(name, { agent, session }) {
    if (name) await agent.setModel(name);
    return { text: `The model is ${session.model.displayName} (${session.model.id}).` };
  },
};

const effort: Command = {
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

const rename: Command = {
  name: "rename",
  description: "Name this conversation",
  argumentHint: "<title>",
  run(title, { agent }) {
    if (!title) throw new UserError("Give the new name, as in /rename fix the parser.");
    agent.rename(title);
    return { text: `This conversation is now "${title}".` };
  },
};

const cost: Command = {
  name: "cost",
  aliases: ["usage", "stats"],
  description: "Show the tokens and money spent on this conversation",
  run(_args, { agent }) {
    const { spending } = agent.runtime;
    const lines = Object.entries(spending.byModel).map(
      ([id, usage]) =>
        `${id}: $${usage.costUSD.toFixed(4)} for ${formatCount(usage.inputTokens)} in, ${formatCount(usage.outputTokens)} out, ` +
        `${formatCount(usage.cacheReadInputTokens)} read from the cache and ${formatCount(usage.cacheCreationInputTokens)} written to it`,
    );
    const total = `Total: $${spending.total("costUSD").toFixed(4)}, with ${Math.round(spending.cacheHitRate * 100)}% cache hits`;
    return { text: [total, ...lines].join("\n") };
  },
};

const doctor: Command = {
  name: "doctor",
  description: "List all that rein found here, and what is wrong",
  async run(_args, { agent, session, signal }) {
    const { describeExamination, examine } = await import("../doctor/examine.ts");
    return { text: describeExamination(await examine(agent.runtime, session, signal)) };
  },
};

export function sessionCommandsFeature(): Feature {
  return { commands: () => [help, clear, model, effort, rename, cost, doctor] };
}
