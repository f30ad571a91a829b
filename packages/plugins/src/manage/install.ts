import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Awaitable, type JsonObject, messageOf, UserError } from "@rein/core";
import { type Config, type SettingSource, updateJsonFile, updateSettings } from "@rein/settings";
import { nameSchema } from "../manifest.ts";
import { requireAllowedMarketplace } from "../policy.ts";
import { type PluginContents, scanPlugin } from "../scan-plugin.ts";
import { type Installation, splitId } from "../state.ts";
import { secretsFile } from "../variables.ts";
import { writeBuiltIn } from "./built-in.ts";
import { copyTree, resolveInside } from "./copy-tree.ts";
import { dependencyCommand, runProgram } from "./fetch.ts";
import {
  entriesOf,
  findMarketplace,
  type Listing,
  listingOf,
  listMarketplaces,
  type Marketplace,
  refreshMarketplace,
} from "./marketplaces.ts";
import { describeRunnable } from "./runnable.ts";
import { type Fetched, fetchPlugin, marketplaceRoot, readPluginSource } from "./sources.ts";
import { publish, updateState, withStaging } from "./store.ts";

export interface Installed {
  id: string;
  version: string;
  scope: string;
  /** False when an update found nothing new. */
  changed: boolean;
  /** What can run code or approve a tool. */
  runs: string[];
  notes: string[];
}

export interface InstallOptions {
  scope?: SettingSource;
  /** Values for the plugin's options, each `key=value`. */
  config?: string[];
  /** Asked before a plugin that can run code is put in place. */
  confirm?(id: string, runs: string[]): Awaitable<boolean>;
}

interface Offer {
  id: string;
  name: string;
  marketplace: Marketplace;
  listing: Listing;
  entry: JsonObject;
}

/** Installs `name` or `name@marketplace`, and enables it in the scope's settings. */
export async function installPlugin(config: Config, wanted: string, options: InstallOptions = {}): Promise<Installed> {
  const { scope = "user" } = options;
  const offer = await findOffer(config, wanted);
  const { id } = offer;
  const projectPath = scope === "user" ? undefined : scope === "local" ? config.mainRoot : config.cwd;
  const values = (options.config ?? []).map(splitOption);
  const check = (contents: PluginContents): void => {
    const [unknown] = values.find(([key]) => !Object.hasOwn(contents.options, key)) ?? [];
    if (unknown === undefined) return;
    throw new UserError(
      `${id} has no option "${unknown}". Its options: ${Object.keys(contents.options).join(", ") || "none"}.`,
    );
  };
  const { installed, contents } = await place(config, offer, { scope, projectPath }, options, check);

  for (const [key, value] of values) await saveOption(config, id, key, value, contents);
  if (contents.defaultEnabled) await saveEnabled(config, scope, id, true);
  if (config.settings.enabledPlugins?.[id] !== true)
    installed.notes.push(`It is not enabled here. Run \`rein plugin enable ${id}\`.`);
  return installed;
}

export async function saveEnabled(config: Config, scope: SettingSource, id: string, enabled: boolean): Promise<void> {
  await updateSettings(config, scope, (settings) => {
    settings.enabledPlugins = { ...settings.enabledPlugins, [id]: enabled };
  });
}

/** Installs what the marketplace now offers, if its files differ. Refresh the marketplace first. */
export async function updatePlugin(config: Config, current: Installation, options: InstallOptions): Promise<Installed> {
  const offer = await findOffer(config, current.id);
  if (offer.id !== current.id)
    throw new UserError(`${current.id} is now called ${offer.id}. Uninstall it, and install that.`);
  return (await place(config, offer, current, options)).installed;
}

async function findOffer(config: Config, wanted: string): Promise<Offer> {
  const { name, marketplace: named } = splitId(wanted);
  let candidates = named ? [findMarketplace(config, named)] : listMarketplaces(config);
  if (named && candidates[0]?.keptBy === "settings") candidates = [await refreshMarketplace(config, candidates[0])];
  const offers = candidates.flatMap((marketplace): Offer[] => {
    let listing: Listing | undefined;
    try {
      listing = listingOf(marketplace);
    } catch (error) {
      if (named) throw error;
    }
    const entries = entriesOf(listing);
    const entry =
      entries.find((one) => one.name === name) ?? entries.find((one) => one.name === listing?.renames?.[name]);
    if (!listing || typeof entry?.name !== "string") return [];
    return [{ id: `${entry.name}@${marketplace.name}`, name: entry.name, marketplace, listing, entry }];
  });
  const [offer, another] = offers;
  if (another)
    throw new UserError(`Several marketplaces have ${name}. Choose one: ${offers.map(({ id }) => id).join(", ")}.`);
  if (!offer)
    throw new UserError(`There is no plugin ${wanted}. \`rein plugin list --available\` shows what there is.`);
  for (const part of [offer.name, offer.marketplace.name]) {
    if (!nameSchema.safeParse(part).success)
      throw new UserError(`"${part}" cannot be a folder's name. Ask its author to rename it.`);
  }
  requireAllowedMarketplace(config, offer.marketplace.name, () => offer.marketplace.source);
  return offer;
}

async function fetchOffer(
  config: Config,
  { id, marketplace, listing, entry }: Offer,
  directory: string,
): Promise<Fetched> {
  if (typeof entry.source !== "string") return fetchPlugin(config, readPluginSource(entry.source, id), directory);
  const outer = marketplace.installLocation ? marketplaceRoot(marketplace.installLocation) : writeBuiltIn(directory);
  return { root: locateEntry(outer, listing, entry.source), outer };
}

export function locateEntry(root: string, { metadata }: Listing, source: string): string {
  return resolveInside(root, /^[./]/.test(source) ? source : join(metadata?.pluginRoot ?? ".", source));
}

/** Builds the copy out of sight, and only then points the record at it. */
function place(
  config: Config,
  offer: Offer,
  target: Pick<Installation, "scope" | "projectPath"> & Partial<Installation>,
  { confirm }: InstallOptions,
  check?: (contents: PluginContents) => void,
): Promise<{ installed: Installed; contents: PluginContents }> {
  const { id, name, marketplace, entry } = offer;
  const { scope, projectPath } = target;
  return withStaging(config, async (staging) => {
    const { root, outer, commit } = await fetchOffer(config, offer, join(staging, "source"));
    const copy = join(staging, "copy", name);
    const { digest, dropped } = copyTree(root, copy, outer, config.limits);
    const shorten = (message: string): string => message.replaceAll(copy, name);
    let contents: PluginContents;
    try {
      contents = scanPlugin(config, copy, { entry, watch: existsSync });
    } catch (error) {
      throw new UserError(`${id} was not installed. ${shorten(messageOf(error))}`);
    }
    check?.(contents);
    const version = contents.version ?? commit?.slice(0, 12) ?? digest.slice(0, 12);
    const runs = describeRunnable(config, copy, contents);
    const notes = [
      ...dropped.map((path) => `${path} was left out: it links outside the plugin's source, or is not a regular file.`),
      ...contents.problems.map(({ message }) => shorten(message)),
      ...contents.dependencies.map((needed) => `It needs the plugin ${needed}, which is installed separately.`),
    ];
    // The files decide, because authors often publish a change without raising the version.
    const same =
      target.digest === digest && Bun.deepEquals(target.entry, entry) && existsSync(target.installPath ?? "");
    const installed = { id, version, scope, changed: !same, runs, notes };
    if (same) return { installed, contents };
    if (runs.length > 0 && confirm && !(await confirm(id, runs))) throw new UserError(`${id} was not installed.`);

    const dependencies = dependencyCommand(copy);
    if (dependencies) {
      await runProgram(config, dependencies, copy).catch((error) =>
        notes.push(`Its dependencies are missing. ${messageOf(error)}`),
      );
    }
    await updateState(config, (state) => {
      const now = new Date().toISOString();
      const replaced = (one: Installation): boolean =>
        one.id === id && one.scope === scope && one.projectPath === projectPath;
      const installedAt = state.installations.find(replaced)?.installedAt ?? now;
      const installPath = publish(config, copy, `cache/${marketplace.name}/${name}`, version);
      const record = {
        scope,
        projectPath,
        installPath,
        version,
        installedAt,
        lastUpdated: now,
        gitCommitSha: commit,
        digest,
      };
      state.installations = [
        ...state.installations.filter((one) => !replaced(one)),
        { id, own: true, ...record, entry, marketplaceSource: marketplace.source },
      ];
    });
    return { installed, contents };
  });
}

function splitOption(pair: string): [key: string, value: string] {
  const at = pair.indexOf("=");
  if (at < 0) throw new UserError(`--config ${pair} has no value. Write --config KEY=VALUE.`);
  return [pair.slice(0, at), pair.slice(at + 1)];
}

async function saveOption(
  config: Config,
  id: string,
  key: string,
  value: string,
  { options }: PluginContents,
): Promise<void> {
  if (options[key]?.sensitive) {
    return updateJsonFile<{ plugins?: Record<string, JsonObject> }>(secretsFile(config), ({ plugins }) => ({
      version: 1,
      plugins: { ...plugins, [id]: { ...plugins?.[id], [key]: value } },
    }));
  }
  await updateSettings(config, "user", (settings) => {
    const before = settings.pluginConfigs?.[id];
    settings.pluginConfigs = {
      ...settings.pluginConfigs,
      [id]: { ...before, options: { ...before?.options, [key]: value } },
    };
  });
}
