import { existsSync, rmSync } from "node:fs";
import type { JsonObject } from "@rein/core";
import {
  type Config,
  isJsonObject,
  readJsonFile,
  type SettingSource,
  type Settings,
  settingsPath,
  updateJsonFile,
  updateSettings,
} from "@rein/settings";
import { holdsUserFolder } from "@rein/settings/layers";
import * as z from "zod";
import { appliesHere, type Installation } from "../state.ts";
import { dataDirectory, secretsFile } from "../variables.ts";
import { updateState } from "./store.ts";

export const SCOPES: readonly SettingSource[] = ["user", "project", "local"];

/** Drops the records and their settings. The last record of a plugin takes its data and options with it. */
export async function remove(config: Config, chosen: Installation[], keepData: boolean | undefined): Promise<void> {
  const kept = await updateState(config, (state) => {
    state.installations = state.installations.filter(
      (one) => !chosen.some(({ installPath }) => installPath === one.installPath),
    );
    return state.installations;
  });
  for (const installation of chosen) {
    const { id } = installation;
    const scope = SCOPES.find((known) => known === installation.scope);
    if (scope && appliesHere(config, installation)) await forget(config, scope, "enabledPlugins", id);
    if (kept.some((one) => one.id === id)) continue;
    await forget(config, "user", "enabledPlugins", id);
    await forget(config, "local", "enabledPlugins", id);
    // Two ids can share a folder's name, as `a.b@c` and `a-b@c` do.
    if (keepData || kept.some((one) => dataDirectory(config, one.id) === dataDirectory(config, id))) continue;
    rmSync(dataDirectory(config, id), { recursive: true, force: true });
    await forget(config, "user", "pluginConfigs", id);
    if (!existsSync(secretsFile(config))) continue;
    await updateJsonFile<{ plugins?: JsonObject }>(secretsFile(config), ({ plugins }) => void delete plugins?.[id]);
  }
}

/** Writes the scope's file only if it holds the entry. */
export async function forget(
  config: Config,
  scope: SettingSource,
  key: keyof Pick<Settings, "enabledPlugins" | "pluginConfigs" | "extraKnownMarketplaces">,
  name: string,
): Promise<void> {
  if (scope === "project" && holdsUserFolder(config, config.cwd)) return;
  // Not from `config`, which leaves out what is not trusted and the sources that this run does not read.
  const entries = readJsonFile(settingsPath(config, scope), z.looseObject({}))?.[key];
  if (!isJsonObject(entries) || entries[name] === undefined) return;
  await updateSettings(config, scope, (settings) => void delete settings[key]?.[name]);
}
