import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { type JsonObject, messageOf, type PluginOrigin, type PluginServer, UserError } from "@rein/core";
import {
  type Config,
  claudeProjects,
  directoriesBetween,
  expandHome,
  isJsonObject,
  parseJson,
  readTextFile,
  serverRefusal,
  statIfPresent,
} from "@rein/settings";
import * as z from "zod";
import { readStore, storePath } from "./store.ts";

export type Scope = "managed" | "dynamic" | "local" | "project" | "user" | "plugin";

/** A server as it is written down: nothing is expanded or validated. */
export interface ServerEntry {
  name: string;
  scope: Scope;
  /** The file or flag that declares it. */
  source: string;
  written: unknown;
  plugin?: PluginOrigin;
  /** Switched off by the user, who can switch it on again. */
  off?: boolean;
  /** Why it must not start. */
  refusal?: string;
}

export interface SourceOptions {
  /** `--mcp-config`: paths or inline JSON. */
  mcpConfigs?: string[];
  strictMcpConfig?: boolean;
}

export function managedServersPath(config: Config): string {
  return join(config.paths.managedDir, "managed-mcp.json");
}

export function entriesOf(servers: unknown, scope: Scope, source: string): ServerEntry[] {
  const named = Object.entries(isJsonObject(servers) ? servers : {});
  return named.map(([name, written]) => ({ name, scope, source, written }));
}

/** Every configured server. Of two with one name, the higher scope wins whole. */
export function findServers(
  config: Config,
  options: SourceOptions,
  plugins: () => readonly PluginServer[],
  warn: (text: string) => void,
): ServerEntry[] {
  const managedPath = managedServersPath(config);
  const discovers = !options.strictMcpConfig && !config.bare;
  const entries = [
    ...entriesOf(serversIn(readTextFile(managedPath), managedPath), "managed", managedPath),
    ...entriesOf(config.settings.managedMcpServers, "managed", "managed settings"),
    ...(options.mcpConfigs ?? []).toReversed().flatMap((value) => flagEntries(config, value)),
    ...(discovers ? discover(config, plugins(), warn) : []),
  ];
  return entries.filter(({ name }, index) => entries.findIndex((other) => other.name === name) === index);
}

function serversIn(text: string | undefined, name: string): unknown {
  if (text === undefined) return undefined;
  const content = parseJson(text, name, z.looseObject({ mcpServers: z.looseObject({}).optional() }));
  return content.mcpServers ?? content;
}

function flagEntries(config: Config, value: string): ServerEntry[] {
  const flag = "--mcp-config";
  if (value.trimStart().startsWith("{")) return entriesOf(serversIn(value, flag), "dynamic", flag);
  const path = resolve(config.cwd, expandHome(value, config.paths.home));
  const stats = statIfPresent(path);
  if (!stats) throw new UserError(`${flag}: ${path} does not exist. Give a file or inline JSON.`);
  const text = stats.isFIFO() ? new TextDecoder().decode(readFileSync(path)) : readTextFile(path);
  return entriesOf(serversIn(text, path), "dynamic", path);
}

function discover(config: Config, plugins: readonly PluginServer[], warn: (text: string) => void): ServerEntry[] {
  const { paths, sources, mainRoot } = config;
  const orWarn = <Value>(read: () => Value): Value | undefined => {
    try {
      return read();
    } catch (error) {
      return void warn(`Skipped some MCP servers. ${messageOf(error)}`);
    }
  };
  const store = orWarn(() => readStore(config));
  const ours = store?.projects[mainRoot];
  const claude = config.claudeState();
  const theirs = claudeProjects(config);
  const switchedOff = theirs.flatMap((project) => project.disabledMcpServers);
  const projectDirectories = sources.includes("project") ? directoriesBetween(config.projectRoot, config.cwd) : [];

  const own = [
    ...entriesOf(ours?.mcpServers, "local", storePath(config)),
    ...theirs.flatMap((project) => entriesOf(project.mcpServers, "local", paths.claudeJson)),
    ...projectDirectories.toReversed().flatMap((folder) => orWarn(() => projectEntries(config, folder)) ?? []),
    ...entriesOf(store?.mcpServers, "user", storePath(config)),
    ...entriesOf(claude.mcpServers, "user", paths.claudeJson),
  ].filter(({ scope }) => sources.some((source) => source === scope));

  const fromPlugins = plugins
    .map(({ name, config: written, plugin }): ServerEntry => {
      return { name: `plugin:${plugin.name}:${name}`, scope: "plugin", source: plugin.root, written, plugin };
    })
    .filter(({ written }) => !own.some((entry) => !entry.refusal && sameServer(entry.written, written)));

  return [...own, ...fromPlugins].map((entry) => ({
    ...entry,
    off: !(ours?.enabled[entry.name] ?? !switchedOff.includes(entry.name)),
  }));
}

function projectEntries(config: Config, directory: string): ServerEntry[] {
  const path = join(directory, ".mcp.json");
  const entries = entriesOf(serversIn(config.texts.read(path), path), "project", path);
  return entries.map((entry) => ({ ...entry, refusal: serverRefusal(config, path, entry.name) }));
}

function sameServer(first: unknown, second: unknown): boolean {
  const target = ({ url, command, args = [] }: JsonObject): unknown => url ?? [command, args];
  return isJsonObject(first) && isJsonObject(second) && Bun.deepEquals(target(first), target(second));
}
