// A change to a script changes a hook as much as a change to its command does.
import { readdirSync, type Stats, statSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import type { Site } from "../layers.ts";
import { isInside } from "../paths.ts";
import { type GatedItem, OUTSIDE_FILE } from "./items.ts";

const SCRIPT = /\.(sh|bash|zsh|fish|py|rb|pl|php|lua|awk|jq|[cm]?[jt]s)$/;
const INTERPRETER = /^(\.|source|(ba|da|z)?sh|python[\d.]*|node|ruby|perl)$/;
/** What a package manager puts there changes with each install, and does not come with a pull. */
const INSTALLED = /(^|\/)(node_modules|\.?venv)(\/|$)/;
const OWN_FOLDER = /(^|\/)\.(claude|agents)\//;
/** A variable or substitution that stands for a folder: `$DIR/`, `${DIR:-.}/`, `$(git ...)/`. */
const FOLDER_PREFIX = /(\$\w+|\$\{[^{}]*\}|\$\([^()]*\))"?\//g;
const MAX_NEIGHBOURS = 200;

export interface Script {
  path: string;
  stats: Stats;
}

/** The project's scripts that an item names. In a folder under `.claude`, their neighbours count too. */
export function scriptsOf(site: Site, { kind, file, value }: GatedItem): Script[] {
  if (/^(permissions\.|allowed-tools)/.test(kind) || kind === OUTSIDE_FILE) return [];
  const { cwd, projectRoot, mainRoot } = site;
  const text = value.replace(FOLDER_PREFIX, "./");
  const words = text.split(/[\s;&|()<>=,"'`\\]+/);
  const after = (previous: RegExp): string[] => words.filter((_word, i) => previous.test(words[i - 1] ?? ""));
  const interpreted = new Set(after(INTERPRETER));
  const quoted = text.split(/["']/).filter((piece) => piece.includes(" "));
  const names = [...words, ...quoted].filter((name) => /[./]/.test(name) || interpreted.has(name));
  const entered = after(/^cd$/).map((folder) => resolve(cwd, folder));
  // A plugin's or a skill's commands start from its own folder.
  const own = kind === "plugin" ? [dirname(file), dirname(dirname(file))] : file.endsWith(".md") ? [dirname(file)] : [];
  const folders = new Set([cwd, projectRoot, ...entered, ...own]);

  const scripts = new Map<string, Script>();
  for (const name of new Set(names)) {
    for (const path of new Set([...folders].map((folder) => resolve(folder, name)))) {
      if (!isInside(path, projectRoot) && !isInside(path, mainRoot)) continue;
      const place = relative(isInside(path, projectRoot) ? projectRoot : mainRoot, path);
      // A server that the project builds is the work itself, and would ask after each build.
      if (INSTALLED.test(place) || (kind.startsWith("MCP") && !OWN_FOLDER.test(place))) continue;
      const script = scriptAt(path, interpreted.has(name));
      if (!script) continue;
      const neighbours = OWN_FOLDER.test(dirname(place)) ? scriptsBeneath(dirname(path)) : [];
      for (const found of [script, ...neighbours]) scripts.set(found.path, found);
    }
  }
  return [...scripts.values()];
}

function scriptAt(path: string, interpreted = false): Script | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    const runs = stats?.isFile() && (interpreted || SCRIPT.test(path) || (stats.mode & 0o100) !== 0);
    return stats && runs ? { path, stats } : undefined;
  } catch {
    return undefined; // Most words are no path at all, and what cannot be examined cannot be run.
  }
}

function scriptsBeneath(top: string): Script[] {
  const scripts: Script[] = [];
  const folders = [top];
  for (const folder of folders) {
    if (scripts.length + folders.length > MAX_NEIGHBOURS) break;
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const path = join(folder, entry.name);
      if (entry.name.startsWith(".") || INSTALLED.test(entry.name)) continue;
      if (entry.isDirectory()) folders.push(path);
      else scripts.push(...[scriptAt(path) ?? []].flat());
    }
  }
  return scripts;
}
