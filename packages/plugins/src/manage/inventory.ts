import { messageOf, UserError } from "@rein/core";
import type { Config } from "@rein/settings";
import { text } from "../fields.ts";
import { IndexCache } from "../index-cache.ts";
import { PluginLoader } from "../load-plugins.ts";
import { chooseInstallations, enabledSetting, type Installation, splitId } from "../state.ts";
import { entriesOf, listingOf, listMarketplaces } from "./marketplaces.ts";

export interface InstalledPlugin {
  id: string;
  version?: string;
  description?: string;
  scope: string;
  enabled: boolean;
  installPath: string;
  installedBy: "rein" | "claude-code";
  errors: string[];
}

export interface AvailablePlugin {
  id: string;
  version?: string;
  description?: string;
  installed: boolean;
  enabled: boolean;
}

type Warn = (message: string) => void;

/** The plugins that apply in this project, enabled or not. */
export function listInstalled(config: Config, warn: Warn): InstalledPlugin[] {
  const loader = new PluginLoader(config, new IndexCache(config), []);
  const plugins = chooseInstallations(config, warn).map((installation): InstalledPlugin => {
    const { id, version, scope, installPath, own } = installation;
    const setting = enabledSetting(config, installation);
    const known = { id, version, scope, installPath, installedBy: own ? "rein" : "claude-code" } as const;
    try {
      const { description, defaultEnabled, problems } = loader.contentsOf(installation);
      const errors = problems.filter(({ type }) => type === "error").map(({ message }) => message);
      return { ...known, description, enabled: setting ?? defaultEnabled, errors };
    } catch (error) {
      return { ...known, enabled: setting ?? true, errors: [messageOf(error)] };
    }
  });
  return plugins.sort((a, b) => a.id.localeCompare(b.id));
}

/** What the marketplaces offered when they were last fetched. Nothing is fetched now. */
export function listAvailable(config: Config, warn: Warn): AvailablePlugin[] {
  const installed = new Map(listInstalled(config, () => {}).map(({ id, enabled }) => [id, enabled]));
  return listMarketplaces(config).flatMap((marketplace) => {
    try {
      return entriesOf(listingOf(marketplace)).flatMap(({ name, version, description }) => {
        const id = `${name}@${marketplace.name}`;
        return text(name)
          ? {
              id,
              version: text(version),
              description: text(description),
              installed: installed.has(id),
              enabled: installed.get(id) === true,
            }
          : [];
      });
    } catch (error) {
      warn(messageOf(error));
      return [];
    }
  });
}

/** The installations that `name` or `name@marketplace` means. */
export function matchInstallations(installations: Installation[], wanted: string): [Installation, ...Installation[]] {
  const [first, ...rest] = installations.filter(isNamed(wanted));
  if (!first) throw new UserError(`${wanted} is not installed here. \`rein plugin list\` shows what is.`);
  const other = rest.find(({ id }) => id !== first.id);
  if (other)
    throw new UserError(`Several plugins are named ${wanted}. Choose one, such as ${first.id} or ${other.id}.`);
  return [first, ...rest];
}

export function isNamed(wanted: string): (installation: Installation) => boolean {
  return ({ id }) => id === wanted || splitId(id).name === wanted;
}
