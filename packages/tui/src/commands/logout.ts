import { UserError } from "@rein/core";
import { removeProfile } from "@rein/providers/login";
import { readProfiles } from "@rein/providers/profiles";
import type { App } from "../app.ts";
import { choose } from "../dialogs/prompts.ts";

export async function run(app: App): Promise<void> {
  const { stage, agent } = app;
  const name = agent.runtime.options.profile ?? readProfiles(stage.config).active;
  if (!name) throw new UserError("No saved profile is in use. For a key in the environment, unset its variable.");
  const options = [
    { label: "Yes, remove it", value: true },
    { label: "No", value: false },
  ];
  const title = `Remove the profile "${name}" and its key?`;
  if (!(await stage.dialogs.open((exchange) => choose(exchange, { title, options })))) return;
  await removeProfile(stage.config, name);
  app.say(`Removed the profile "${name}". /login sets up another.`);
}
