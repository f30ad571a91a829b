import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { UserError } from "@rein/core";
import type { ClaudeState } from "./claude-state.ts";
import { changeStamp, readTextFile, statIfPresent, type TextCache } from "./files.ts";
import { parseJson } from "./json.ts";
import { expandHome, type Paths } from "./paths.ts";
import type { Project } from "./project.ts";
import type { Settings } from "./schema/index.ts";

export type SettingSource = "user" | "project" | "local";
export type LayerSource = SettingSource | "flag" | "managed";

export interface Layer {
  source: LayerSource;
  /** The file, or `--settings` for inline JSON. */
  path: string;
  /** The directory that a rule's `/x` starts from. */
  anchor: string;
  values: Settings;
}

/** Where a run takes place, and which of the places for configuration it reads. */
export interface Site extends Project {
  cwd: string;
  paths: Paths;
  /** The home directory with its links resolved, as those of `cwd` are. */
  realHome: string;
  sources: readonly SettingSource[];
  bare: boolean;
  /** For project files that both the trust check and a feature read. */
  texts: TextCache;
  /** Reads `~/.claude.json` once, on first use. */
  claudeState(): ClaudeState;
}

/** Keys that only an administrator can set. */
const MANAGED_ONLY = /^(allowManaged.*|claudeMd|limitsUrl|managedMcpServers)$/;

/** One settings file, with the last valid values read from it. */
class SettingsFile {
  layer: Layer | undefined;
  #stamp: string | undefined;

  constructor(readonly place: Omit<Layer, "values">) {}

  /** Reads the file if it changed, and says whether it did. A broken file throws once, and `layer` stays. */
  update(): boolean {
    const stats = statIfPresent(this.place.path);
    const stamp = changeStamp(stats);
    if (stamp === this.#stamp) return false;
    this.#stamp = stamp;
    // The sandbox covers a protected path that does not exist with an empty device.
    const text = stats?.isCharacterDevice() ? undefined : readTextFile(this.place.path);
    this.layer = text === undefined ? undefined : parseLayer(this.place, text);
    return true;
  }
}

/** Building the schema takes milliseconds, which a run without settings is spared. */
export function loadSchema(): typeof import("./schema/index.ts") {
  return require("./schema/index.ts");
}

function parseLayer(place: Omit<Layer, "values">, text: string): Layer {
  const values = parseJson(text, place.path, loadSchema().settingsSchema);
  if (place.source !== "managed") {
    for (const key of Object.keys(values)) if (MANAGED_ONLY.test(key)) delete values[key];
  }
  return { ...place, values };
}

/** Whether a checkout can ship it. */
export function isProjectLayer(layer: Layer): boolean {
  return layer.source === "project" || layer.source === "local";
}

export function settingsPath(site: Site, source: SettingSource): string {
  if (source === "user") return join(site.paths.reinHome, "settings.json");
  if (source === "project") return join(site.cwd, ".claude/settings.json");
  const directory = site.mainRoot === site.realHome ? site.cwd : site.mainRoot;
  // In the home directory `.claude` is Claude Code's own folder, which rein does not write.
  return join(
    holdsUserFolder(site, directory) ? site.paths.projectState : join(directory, ".claude"),
    "settings.local.json",
  );
}

/** Whether `directory/.claude` is the user's own folder, as it is in the home directory. */
export function holdsUserFolder(site: Site, directory: string): boolean {
  return join(directory, ".claude") === site.paths.claudeDir || directory === site.realHome;
}

/** Every settings file that could apply, from lowest to highest. */
export function findSettingsFiles(
  site: Site,
  flagSettings: string | undefined,
  leavesOut: (path: string) => boolean = () => false,
): Pick<SettingsFile, "layer" | "update">[] {
  const { cwd, paths } = site;
  const file = (source: LayerSource, path: string, anchor: string): SettingsFile =>
    new SettingsFile({ source, path, anchor });
  const localPaths = new Set([join(cwd, ".claude/settings.local.json"), settingsPath(site, "local")]);
  const chosen = [
    file("user", join(paths.claudeDir, "settings.json"), paths.claudeDir),
    file("user", settingsPath(site, "user"), paths.reinHome),
    ...(holdsUserFolder(site, cwd) ? [] : [file("project", settingsPath(site, "project"), cwd)]),
    ...[...localPaths].map((path) => file("local", path, cwd)),
  ].filter(({ place }) => site.sources.some((source) => source === place.source) && !leavesOut(place.path));
  return [
    ...chosen,
    ...(flagSettings ? [flagFile(site, flagSettings)] : []),
    ...managedPaths(paths.managedDir)
      .filter((path) => !leavesOut(path))
      .map((path) => file("managed", path, cwd)),
  ];
}

function flagFile({ cwd, paths }: Site, flagSettings: string): Pick<SettingsFile, "layer" | "update"> {
  const fixed = (text: string): Pick<SettingsFile, "layer" | "update"> => ({
    layer: parseLayer({ source: "flag", path: "--settings", anchor: cwd }, text),
    update: () => false,
  });
  if (flagSettings.trimStart().startsWith("{")) return fixed(flagSettings);
  const path = resolve(cwd, expandHome(flagSettings, paths.home));
  const stats = statIfPresent(path);
  if (!stats) throw new UserError(`--settings: ${path} does not exist. Give a file or inline JSON.`);
  if (stats.isFIFO() || stats.isSocket()) return fixed(readPipe(path));
  return new SettingsFile({ source: "flag", path, anchor: dirname(path) });
}

const pipes = new Map<string, string>();

/** A pipe, as from `--settings <(...)`, can be read only once, and the configuration is loaded again after trust. */
function readPipe(path: string): string {
  const text = pipes.get(path) ?? new TextDecoder().decode(readFileSync(path));
  pipes.set(path, text);
  return text;
}

function managedPaths(managedDir: string): string[] {
  const dropIns = join(managedDir, "managed-settings.d");
  const names = statIfPresent(dropIns)?.isDirectory() ? readdirSync(dropIns).sort() : [];
  return [
    join(managedDir, "managed-settings.json"),
    ...names.filter((name) => name.endsWith(".json") && !name.startsWith(".")).map((name) => join(dropIns, name)),
  ];
}
