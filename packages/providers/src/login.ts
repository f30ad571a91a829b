import { chmodSync } from "node:fs";
import { UserError } from "@rein/core";
import { type Config, updateJsonFile } from "@rein/settings";
import { checkUrl, headerValue } from "./http.ts";
import { type Profile, type Profiles, profilesPath, readProfiles } from "./profiles.ts";
import type { ProfileField, ProviderDefinition } from "./provider.ts";
import { providerDefinitions } from "./registry.ts";

/** One thing to ask a person who is setting up a provider. */
export interface LoginField {
  field: ProfileField | "model";
  label: string;
  required: boolean;
  secret: boolean;
}

export interface LoginChoice {
  provider: string;
  label: string;
  fields: LoginField[];
}

const LABELS: Record<LoginField["field"], string> = {
  apiKey: "API key",
  baseUrl: "base URL",
  region: "region",
  project: "project id",
  resource: "resource name",
  awsProfile: "AWS profile",
  model: "model",
};

/** Every provider that a profile can name, with the fields that it takes. */
export function loginChoices(config: Config): LoginChoice[] {
  return providerDefinitions(config).map(({ name, label, variables, requires, servesClaude }) => {
    const fields = (Object.keys(variables) as ProfileField[]).map((field): LoginField => {
      const required = requires.some((options) => options.length === 1 && options[0] === field);
      return { field, label: LABELS[field], required, secret: field === "apiKey" };
    });
    const model: LoginField = { field: "model", label: LABELS.model, required: !servesClaude, secret: false };
    return { provider: name, label, fields: [...fields, model] };
  });
}

/** Checks and saves a profile, and makes it the active one. A running agent uses it from its next request. */
export async function saveProfile(config: Config, name: string, given: Profile): Promise<void> {
  if (!/^[a-z0-9][\w.-]{0,63}$/i.test(name)) {
    throw new UserError(`"${name}" cannot name a profile. Use letters, digits, dots and hyphens.`);
  }
  const profile = checkProfile(config, given);
  await updateProfiles(config, (saved) => ({
    ...saved,
    active: name,
    profiles: { ...saved.profiles, [name]: profile },
  }));
}

export async function activateProfile(config: Config, name: string): Promise<void> {
  await updateProfiles(config, (saved) => ({ ...saved, active: existing(saved, name) }));
}

/** Removes a profile, the active one unless named, and returns its name. No other becomes active in its place. */
export async function removeProfile(config: Config, name?: string): Promise<string> {
  const removed = existing(readProfiles(config), name);
  await updateProfiles(config, ({ profiles: { [removed]: _removed, ...profiles }, ...saved }) => ({
    ...saved,
    active: saved.active === removed ? undefined : saved.active,
    profiles,
  }));
  return removed;
}

export function definitionNamed(config: Config, name: string): ProviderDefinition {
  const definitions = providerDefinitions(config);
  const definition = definitions.find((each) => each.name === name);
  if (definition) return definition;
  throw new UserError(`No provider is named "${name}". Use ${definitions.map((each) => each.name).join(", ")}.`);
}

function checkProfile(config: Config, { provider, ...given }: Profile): Profile {
  const { variables, requires, urlInSettings } = definitionNamed(config, provider);
  const profile: Profile = { provider };
  for (const [field, text] of Object.entries(given) as [LoginField["field"], string | undefined][]) {
    if (!text?.trim()) continue;
    if (field !== "model" && !variables[field])
      throw new UserError(`${provider} takes no ${LABELS[field]}. Leave it out.`);
    profile[field] = headerValue(text, `The ${LABELS[field]}`);
  }
  if (profile.baseUrl && provider !== "ollama") checkUrl(profile.baseUrl, "The base URL");
  // The key is for the address in use now, and must not follow a later change of it.
  profile.baseUrl ??= config.privateEnv[variables.baseUrl ?? ""] || urlInSettings;
  if (profile.model?.startsWith(`${provider}/`) && provider !== "openrouter" && provider !== "anthropic") {
    profile.model = profile.model.slice(provider.length + 1);
  }
  const missing = requires.find((options) => !options.some((field) => profile[field]));
  if (!missing) return profile;
  throw new UserError(
    `A profile for ${provider} needs its ${missing.map((field) => LABELS[field]).join(" or ")}. Give one.`,
  );
}

function existing({ active, profiles }: Profiles, name: string | undefined): string {
  const wanted = name ?? active;
  if (wanted && Object.hasOwn(profiles, wanted)) return wanted;
  const names = Object.keys(profiles);
  const cause = wanted ? `No profile is named "${wanted}".` : "No profile is active.";
  throw new UserError(
    `${cause} ${names.length > 0 ? `Name one of: ${names.join(", ")}.` : "`rein auth login` adds one."}`,
  );
}

async function updateProfiles(config: Config, change: (saved: Profiles) => Profiles): Promise<void> {
  const path = profilesPath(config);
  await updateJsonFile(path, () => change(readProfiles(config)));
  chmodSync(path, 0o600);
}
