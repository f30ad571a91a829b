import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { type JsonObject, UserError } from "@rein/core";
import { type Config, directoriesBetween, expandHome, type Settings } from "@rein/settings";
import { holdsUserFolder } from "@rein/settings/layers";
import type { Origin } from "./types.ts";

export interface LoadOptions {
  pluginDirectories?: readonly string[];
  addDirectories?: readonly string[];
  agents?: JsonObject;
}

export interface Place {
  kind: "skills" | "commands" | "agents";
  path: string;
  origin: Origin;
  /** The folder that links may leave only with approval. */
  root?: string;
  /** For a folder below the working directory: what sets its skills apart when their names are taken. */
  qualifier?: string;
}

export const INSTALLED_FILE = "installed_plugins.json";

export function ownRoot({ paths }: Config): string {
  return join(paths.reinHome, "plugins");
}

/** Read, never written. */
export function claudeRoot({ paths, env }: Config): string {
  return resolve(expandHome(env.CLAUDE_CODE_PLUGIN_CACHE_DIR || join(paths.claudeDir, "plugins"), paths.home));
}

/** What each managed settings file says under `key`. */
export function managedValues<Key extends keyof Settings>(config: Config, key: Key): NonNullable<Settings[Key]>[] {
  return config.layers.flatMap(({ source, values }) => {
    const value = source === "managed" ? values[key] : undefined;
    return value === undefined || value === null ? [] : [value];
  });
}

export function refuseSideloading(config: Config, { pluginDirectories, agents }: LoadOptions): void {
  const flag = pluginDirectories?.length ? "--plugin-dir" : agents && "--agents";
  if (flag && managedValues(config, "disableSideloadFlags").includes(true)) {
    throw new UserError(`Your administrator has turned off ${flag} (disableSideloadFlags). Run without it.`);
  }
}

/** The folders of skills, commands and agents that exist, nearest first. */
export function findPlaces(config: Config, { addDirectories = [] }: LoadOptions): Place[] {
  const { paths, sources, projectRoot, cwd } = config;
  const added = addDirectories.map((directory) => resolve(cwd, expandHome(directory, paths.home)));
  const user = [
    ...placesIn(paths.reinHome, "user"),
    ...placesIn(paths.claudeDir, "user"),
    { kind: "skills", path: join(paths.home, ".agents/skills"), origin: "user" } as const,
  ];
  const discovered = [
    ...placesIn(join(paths.managedDir, ".claude"), "managed"),
    ...(sources.includes("user") ? user : []),
    ...directoriesBetween(projectRoot, cwd)
      .reverse()
      .flatMap((directory) => projectPlaces(config, directory)),
  ];
  return usable(config, [
    ...(config.bare ? [] : discovered),
    ...added.flatMap((root) => folderPlaces(root, "added", root).filter(({ kind }) => kind === "skills")),
  ]);
}

/** The skills of a folder below the working directory. */
export function nestedPlaces(config: Config, directory: string): Place[] {
  const qualifier = directory.slice(config.cwd.length + 1).replaceAll("/", ":");
  const places = config.bare ? [] : projectPlaces(config, directory).filter(({ kind }) => kind === "skills");
  return usable(config, places).map((place) => ({ ...place, qualifier }));
}

/** Whether any plugin could load. Without one, and without places, the loader itself is never loaded. */
export function mayHavePlugins(config: Config, { pluginDirectories }: LoadOptions): boolean {
  if (pluginDirectories?.length) return true;
  if (config.bare) return false;
  const roots = [ownRoot(config), claudeRoot(config)];
  return config.settings.enabledPlugins !== undefined || roots.some((root) => existsSync(join(root, INSTALLED_FILE)));
}

function projectPlaces(config: Config, directory: string): Place[] {
  if (!config.sources.includes("project") || holdsUserFolder(config, directory)) return [];
  return folderPlaces(directory, "project", config.projectRoot);
}

function folderPlaces(directory: string, origin: Origin, root: string): Place[] {
  const shared: Place = { kind: "skills", path: `${directory}/.agents/skills`, origin, root };
  return [...placesIn(`${directory}/.claude`, origin, root), shared];
}

function placesIn(folder: string, origin: Origin, root?: string): Place[] {
  return (["skills", "commands", "agents"] as const).map((kind) => ({ kind, path: `${folder}/${kind}`, origin, root }));
}

function usable(config: Config, places: Place[]): Place[] {
  const locks = managedValues(config, "strictPluginOnlyCustomization");
  const locked = ({ kind, origin }: Place): boolean =>
    origin !== "managed" &&
    locks.some(
      (lock) => lock === true || (Array.isArray(lock) && lock.includes(kind === "agents" ? "agents" : "skills")),
    );
  return places.filter((place) => existsSync(place.path) && !locked(place));
}
