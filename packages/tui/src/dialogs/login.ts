import { UserError } from "@rein/core";
import { type LoginChoice, loginChoices, saveProfile } from "@rein/providers/login";
import { type Profile, profilesPath } from "@rein/providers/profiles";
import { shortPath } from "../text/layout.ts";
import { askText, paragraph, pick } from "./prompts.ts";
import type { Exchange } from "./queue.ts";

/** Asks for a provider and what it needs, and saves them as the active profile. False if the person cancels. */
export async function setUpProvider(exchange: Exchange): Promise<boolean> {
  const { config } = exchange.stage;
  const options = loginChoices(config).map((choice) => ({ label: choice.label, value: choice }));
  let note = `What you enter is kept in ${shortPath(profilesPath(config), config)}, which only you can read.`;
  while (true) {
    const choice = await pick(exchange, { title: "Where should rein get its model?", body: paragraph(note), options });
    if (!choice) return false;
    const profile = await askFields(exchange, choice);
    if (!profile) continue;
    try {
      await saveProfile(config, choice.provider, profile);
      return true;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      note = error.message;
    }
  }
}

async function askFields(exchange: Exchange, { provider, label, fields }: LoginChoice): Promise<Profile | undefined> {
  const profile: Profile = { provider };
  for (const { field, label: name, required, secret } of fields) {
    const question = { title: `${label}: ${name}`, placeholder: required ? "" : "Enter alone skips this", secret };
    let answer = await askText(exchange, question);
    while (required && answer === "") answer = await askText(exchange, question);
    if (answer === undefined) return undefined;
    profile[field] = answer;
  }
  return profile;
}
