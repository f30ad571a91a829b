import type { Config } from "@rein/settings";
import { ALIASES } from "./catalogue.ts";
import { diagnose } from "./failure.ts";
import { applyNetworkSettings } from "./http.ts";
import { definitionNamed } from "./login.ts";
import { isAllowed, route } from "./names.ts";
import { credentialSourceOf, findSites, type Site, type Sites } from "./sites.ts";

export interface ListedModel {
  /** The name to pass to `--model`. */
  id: string;
  provider: string;
  alias?: string;
}

export interface Listing {
  models: ListedModel[];
  /** Why a provider's list could not be had. */
  problems: { provider: string; message: string }[];
}

/** What the aliases stand for, without a request. */
export function aliasedModels(config: Config, options: { profile?: string } = {}): ListedModel[] {
  return aliasesOf(findSites(config, options));
}

/** Asks each provider that is set up, or just the one named, what it serves. */
export async function listModels(config: Config, options: { profile?: string; provider?: string }): Promise<Listing> {
  applyNetworkSettings(config);
  const sites = findSites(config, options);
  const only = options.provider && definitionNamed(config, options.provider).name;
  const asked = sites.all().filter((site) => (only ? site.definition.name === only : credentialSourceOf(site)));
  const aliased = aliasesOf(sites);
  const listings = await Promise.all(asked.map((site) => listSite(site, sites, aliased)));
  return { models: listings.flatMap((each) => each.models), problems: listings.flatMap((each) => each.problems) };
}

function aliasesOf(sites: Sites): ListedModel[] {
  return Object.keys(ALIASES).flatMap((alias) => {
    const found = route(sites, alias);
    return isAllowed(found) ? [{ id: found.id, provider: found.site.definition.name, alias }] : [];
  });
}

async function listSite(site: Site, sites: Sites, aliased: ListedModel[]): Promise<Listing> {
  const provider = site.definition.name;
  const known = aliased.filter((model) => model.provider === provider);
  try {
    const models = (await site.definition.list(site.context))
      .map((name) => ({ site, name, id: site === sites.claude ? name : `${provider}/${name}` }))
      .filter((found) => isAllowed(found) && !known.some(({ id }) => id === found.id))
      .map(({ id }) => ({ id, provider }));
    return { models: [...known, ...models], problems: [] };
  } catch (thrown) {
    const { error } = diagnose(thrown, { site, reached: false });
    // Many gateways serve messages but no list.
    if (error.status === 404 && known.length > 0) return { models: known, problems: [] };
    return { models: [], problems: [{ provider, message: error.message }] };
  }
}
