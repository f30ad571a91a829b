import { credentialStatus } from "@rein/providers/credentials";
import { readProfiles } from "@rein/providers/profiles";
import type { App } from "../app.ts";
import { setUpProvider } from "../dialogs/login.ts";

export async function run(app: App): Promise<void> {
  const { stage, agent } = app;
  if (!(await stage.dialogs.open(setUpProvider))) return;
  await agent.setModel();
  const { displayName, id } = agent.session.model;
  const { source } = credentialStatus(stage.config, { model: id, profile: agent.runtime.options.profile });
  const { active } = readProfiles(stage.config);
  if (source.includes(`"${active}"`)) return app.say(`Saved. The model is ${displayName}, through ${source}.`);
  app.view.notice("warning", `Saved, but ${source} comes first. To use what you saved, run rein --profile ${active}.`);
}
