import { plural, UserError } from "@rein/core";
import { type Config, updateSettings } from "@rein/settings";
import { splitId } from "../state.ts";
import { withoutCredentials } from "./fetch.ts";
import type { InstallOptions } from "./install.ts";
import {
  entriesOf,
  findMarketplace,
  listingOf,
  listMarketplaces,
  type Marketplace,
  refreshMarketplace,
  saveMarketplace,
} from "./marketplaces.ts";
import { combine, failure, type Report } from "./report.ts";
import { describeSource, parseMarketplaceArgument } from "./sources.ts";
import { readState, updateState } from "./store.ts";
import { forget, remove, SCOPES } from "./uninstall.ts";

export async function addMarketplace(
  config: Config,
  written: string,
  { scope = "user" }: InstallOptions,
): Promise<Report> {
  const source = parseMarketplaceArgument(config, written);
  const marketplace = await saveMarketplace(config, source);
  if (scope !== "user") {
    // The project's file gets committed, and rein's own record keeps the whole address.
    const declared =
      scope === "project" && "url" in source ? { ...source, url: withoutCredentials(`${source.url}`) } : source;
    await updateSettings(config, scope, (settings) => {
      settings.extraKnownMarketplaces = {
        ...settings.extraKnownMarketplaces,
        [marketplace.name]: { source: declared },
      };
    });
  }
  return describeFetched("Added", marketplace);
}

export function marketplaces(config: Config): Report {
  const keepers = {
    "built-in": "",
    rein: "",
    "claude-code": " (added by Claude Code)",
    settings: " (not fetched yet)",
  };
  const data = listMarketplaces(config).map((one) => ({ ...one, source: describeSource(one.source) }));
  return { text: data.map(({ name, source, keptBy }) => `${name}  ${source}${keepers[keptBy]}`).join("\n"), data };
}

export async function updateMarketplaces(config: Config, name: string | undefined): Promise<Report> {
  const reports: Report[] = [];
  for (const marketplace of name ? [findMarketplace(config, name)] : listMarketplaces(config)) {
    if (marketplace.keptBy === "built-in") continue;
    const report = refreshMarketplace(config, marketplace).then((fresh) => describeFetched("Updated", fresh));
    reports.push(await report.catch((error) => failure(marketplace.name, error)));
  }
  return combine(reports, "There is nothing to fetch: the built-in marketplace comes with rein.");
}

export async function removeMarketplace(config: Config, name: string): Promise<Report> {
  const { keptBy } = findMarketplace(config, name);
  if (keptBy === "built-in")
    throw new UserError(`The marketplace ${name} is part of rein. Uninstall its plugins instead.`);
  const installations = readState(config).installations.filter(({ id }) => splitId(id).marketplace === name);
  await remove(config, installations, false);
  await updateState(config, (state) => state.marketplaces.delete(name));
  for (const scope of SCOPES) await forget(config, scope, "extraKnownMarketplaces", name);
  const uninstalled = [...new Set(installations.map(({ id }) => id))];
  const left = listMarketplaces(config).some((one) => one.name === name);
  const outcome = left
    ? `${name} is still listed in files that rein does not write, such as Claude Code's`
    : `Removed the marketplace ${name}`;
  return {
    text: `${outcome}. Uninstalled: ${uninstalled.join(", ") || "nothing"}.`,
    data: { name, uninstalled },
    failed: left && keptBy !== "rein",
  };
}

function describeFetched(verb: string, marketplace: Marketplace): Report {
  const { name } = marketplace;
  const plugins = entriesOf(listingOf(marketplace)).map((entry) => entry.name);
  return {
    text: `${verb} the marketplace ${name}, with ${plural(plugins.length, "plugin")}.`,
    data: { name, plugins },
  };
}
