import { lazy, UserError } from "@rein/core";
import { type Config, isSwitchedOn } from "@rein/settings";
import { anthropic } from "./definitions/anthropic.ts";
import { type Profile, type Profiles, readProfiles } from "./profiles.ts";
import type { Connection, ModelsOptions, ProviderContext, ProviderDefinition } from "./provider.ts";
import { providerDefinitions } from "./registry.ts";

/** A provider with the address and credentials that this run uses for it. */
export interface Site {
  definition: ProviderDefinition;
  context: ProviderContext;
  connection?: Connection;
  /** Whether it has answered in this run. */
  reached?: boolean;
}

type NamedProfile = Profile & { name: string };

export interface Sites {
  all(): Site[];
  named(name: string): Site | undefined;
  /** Serves the names that have no prefix. */
  claude: Site;
  /** The profile that decides the default provider and model. */
  leading?: NamedProfile & { chosen: boolean };
}

/** Ranks a profile that was asked for by name, then the environment, then the active profile, then a provider's namesake. */
export function findSites(config: Config, options: ModelsOptions): Sites {
  const definitions = providerDefinitions(config);
  const saved = lazy(() => readProfiles(config));
  const chosenName = options.profile || config.privateEnv.REIN_PROFILE;
  const chosen = chosenName ? namedProfile(saved(), chosenName) : undefined;
  const plain: ProviderContext = { config, options, env: config.privateEnv };
  const inEnvironment =
    definitions.find((each) => each.switch && isSwitchedOn(config.privateEnv[each.switch])) ??
    (anthropic.credentialSource(plain) ? anthropic : undefined);
  const activeName = chosen || inEnvironment ? undefined : saved().active;
  const leading = chosen ?? (activeName ? namedProfile(saved(), activeName) : undefined);
  const claude =
    definitions.find((each) => each.servesClaude && each.name === leading?.provider) ?? inEnvironment ?? anthropic;

  function contextFor(definition: ProviderDefinition): ProviderContext {
    // These headers often hold a gateway's key, so they go to one provider only.
    const base = definition === (inEnvironment ?? anthropic) ? plain : withEnv(plain, NO_CUSTOM_HEADERS);
    if (chosen?.provider === definition.name) return withProfile(base, definition, chosen);
    const { apiKey = "", baseUrl = "" } = definition.variables;
    const address = config.privateEnv[baseUrl] || definition.urlInSettings;
    // A key alone must not move the active profile's conversations from its own server to the provider's.
    const keepsItsServer = leading?.provider === definition.name && leading.baseUrl && !address;
    if (definition === inEnvironment || (config.privateEnv[apiKey] && !keepsItsServer)) return base;
    // A saved key goes only to the address that it was saved with.
    const profile = [saved().active, definition.name]
      .map((name) => findProfile(saved(), name))
      .find((each) => each?.provider === definition.name && (!address || address === each.baseUrl));
    return profile ? withProfile(base, definition, profile) : base;
  }

  const sites = new Map<ProviderDefinition, Site>();
  function siteOf(definition: ProviderDefinition): Site {
    const site = sites.get(definition) ?? { definition, context: contextFor(definition) };
    sites.set(definition, site);
    return site;
  }

  return {
    all: () => definitions.map(siteOf),
    named(name) {
      const definition = definitions.find((each) => each.name === name);
      return definition && siteOf(definition);
    },
    claude: siteOf(claude),
    leading: leading && { ...leading, chosen: leading === chosen },
  };
}

export function credentialSourceOf({ definition, context }: Site): string | undefined {
  return context.profile ? `profile "${context.profile}"` : definition.credentialSource(context);
}

const NO_CUSTOM_HEADERS = { ANTHROPIC_CUSTOM_HEADERS: undefined };

function withEnv(context: ProviderContext, changes: Record<string, string | undefined>): ProviderContext {
  return { ...context, env: { ...context.env, ...changes } };
}

function withProfile(
  context: ProviderContext,
  { variables, displaces = [] }: ProviderDefinition,
  profile: NamedProfile,
): ProviderContext {
  const sameAddress = (context.env[variables.baseUrl ?? ""] || undefined) === profile.baseUrl;
  const changes = Object.fromEntries([
    ...displaces.map((name) => [name, undefined]),
    ...Object.entries(variables).map(([field, name]) => [name, profile[field as keyof typeof variables]]),
  ]);
  return { ...withEnv(context, sameAddress ? changes : { ...changes, ...NO_CUSTOM_HEADERS }), profile: profile.name };
}

function findProfile({ profiles }: Profiles, name: string | undefined): NamedProfile | undefined {
  const profile = name && Object.hasOwn(profiles, name) ? profiles[name] : undefined;
  return name && profile ? { ...profile, name } : undefined;
}

function namedProfile(saved: Profiles, name: string): NamedProfile {
  const profile = findProfile(saved, name);
  if (profile) return profile;
  throw new UserError(
    `No profile is named "${name}". \`rein auth status\` lists them, and \`rein auth login\` adds one.`,
  );
}
