import { EFFORTS } from "@rein/core";
import type { App } from "../app.ts";
import { choose } from "../dialogs/prompts.ts";

const LEVELS = ["auto", ...EFFORTS] as const;
const DETAILS: Record<string, string> = { auto: "the model's default", low: "fastest", max: "slowest and dearest" };

export async function run(app: App): Promise<void> {
  const { agent, stage } = app;
  const level = await stage.dialogs.open((exchange) =>
    choose(exchange, {
      title: "Effort",
      options: LEVELS.map((value) => ({ label: value, detail: DETAILS[value], value })),
      selected: LEVELS.indexOf(agent.session.effort ?? "auto"),
    }),
  );
  if (!level) return;
  agent.setEffort(level === "auto" ? undefined : level);
  app.say(`The effort is ${level}.`);
}
