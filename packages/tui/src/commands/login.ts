import { credentialStatus } from "@rein/providers/credentials";
import type { App } from "../app.ts";
import { setUpProvider } from "../dialogs/login.ts";

export async function run(app: App): Promise<void> {
  const { stage, agent } = app;
  if (!(await stage.dialogs.open(setUpProvider))) return;
  await agent.setModel();
  const { displayName, id } = agent.session.model;
  const { source } = credentialStatus(stage.config, { model: id, profile: agent.runtime.options.profile });
  app.say(`Saved. The model is ${displayName}, with credentials from ${source}.`);
}
