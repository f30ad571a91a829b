import { existsSync } from "node:fs";
import { type AgentDefinition, type JsonObject, type PluginServer, UserError } from "@rein/core";
import { type Config, ensurePrivateDirectory, isJsonObject, isTrustedFile, realPath } from "@rein/settings";
import { definitionItems } from "@rein/settings/trust/file-items";
import { agentRecord, DefinitionScanner, type Scanned } from "./definitions.ts";
import { commandName, readDefinition } from "./fields.ts";
import { IndexCache, type Watch } from "./index-cache.ts";
import { type LoadedPlugin, PluginLoader } from "./load-plugins.ts";
import type { LoadOptions, Place } from "./places.ts";
import type { AgentRecord, Catalogue, Definitions, Origin, Plugin, Problem, Skill } from "./types.ts";
import { dataDirectory, expandConfiguration, expandHooks, fillVariables, textVariables } from "./variables.ts";

interface Group {
  contents: Definitions;
  origin: Origin;
  plugin?: Plugin;
  place?: Place;
}

const SKILL_ORDER: Origin[] = ["managed", "user", "project", "added", "plugin"];

export function loadCatalogue(config: Config, options: LoadOptions, places: readonly Place[]): Catalogue {
  const cache = new IndexCache(config);
  const problems: Problem[] = [];
  const folders = places.map((place) => ({ place, origin: place.origin, contents: scanPlace(config, cache, place) }));
  problems.push(...folders.flatMap(({ contents }) => contents.problems));
  const loaded = new PluginLoader(config, cache, problems).load(
    options,
    folders.flatMap(({ place, contents }) => contents.pluginFolders.map((root) => ({ root, place }))),
  );
  cache.save();

  const groups = [...folders, ...loaded].map((group) => withoutUntrusted(config, group, problems));
  const agentsOf = (origin: Origin): AgentDefinition[] =>
    groups
      .filter((group) => group.origin === origin)
      .flatMap(({ contents, plugin }) => contents.agents.map((record) => agentOf(config, record, plugin)));
  const agents = [
    ...agentsOf("managed"),
    ...inlineAgents(options.agents ?? {}, problems),
    ...(["project", "user", "plugin"] as const).flatMap(agentsOf),
  ];
  return {
    ...pluginParts(config, loaded, problems),
    skills: chooseSkills(config, groups, problems),
    agents: firstOfEachName(agents, problems),
    problems,
  };
}

/** The ids of the plugins that lie inside skills folders, enabled or not. */
export function pluginsAmongSkills(config: Config, places: readonly Place[]): string[] {
  const cache = new IndexCache(config);
  const loader = new PluginLoader(config, cache, []);
  return places.flatMap((place) =>
    scanPlace(config, cache, place).pluginFolders.flatMap((root) => loader.idAmongSkills(root, place)),
  );
}

/** Whether a definition, as it is on disk now, does only what the user approved. */
export function isApproved(config: Config, path: string, origin: Origin): boolean {
  if (origin === "added") return definitionItems(config, path).every(config.trust.covers);
  return origin !== "project" || isTrustedFile(config, path);
}

export function untrustedMessage(path: string): string {
  return `${path} has commands, hooks or permissions that you have not trusted. Run \`rein trust\` beside its .claude folder, or pass --trust.`;
}

function scanPlace(config: Config, cache: IndexCache, { kind, path, root }: Place): Scanned {
  const scan = (watch: Watch): Scanned => {
    const boundary = root ? { root, mayLeave: config.trust.covers } : undefined;
    const scanner = new DefinitionScanner(config, watch, { boundary });
    scanner[kind](path);
    return scanner.found;
  };
  // The trust check has just read a project's files, and what it approves may change.
  return root ? scan(existsSync) : cache.scan(path, kind, scan);
}

function withoutUntrusted(config: Config, group: Group, problems: Problem[]): Group {
  const { contents, origin } = group;
  if (origin !== "project" && origin !== "added") return group;
  const keep = (path: string): boolean => {
    const approved = isApproved(config, path, origin);
    if (!approved) problems.push({ type: "error", message: untrustedMessage(path) });
    return approved;
  };
  const skills = contents.skills.filter(({ path }) => keep(path));
  return { ...group, contents: { ...contents, skills, agents: contents.agents.filter(({ source }) => keep(source)) } };
}

function pluginParts(
  config: Config,
  loaded: LoadedPlugin[],
  problems: Problem[],
): Omit<Catalogue, "skills" | "agents" | "problems"> {
  const servers = (key: "mcpServers" | "languageServers"): PluginServer[] =>
    loaded.flatMap(({ plugin, contents }) =>
      Object.entries(contents[key]).map(([name, server]) => ({
        name,
        config: expandConfiguration(server, plugin),
        plugin,
      })),
    );
  const hooks = loaded.flatMap(({ plugin, contents }) =>
    contents.hooks.map((source) =>
      expandHooks(source, plugin, (message) => problems.push({ type: "error", plugin: plugin.id, message })),
    ),
  );
  const mcpServers = servers("mcpServers");
  const languageServers = servers("languageServers");
  const running = new Set([...hooks, ...mcpServers, ...languageServers].map(({ plugin }) => plugin));
  for (const { plugin } of loaded) if (running.has(plugin)) prepareData(config, plugin);
  return {
    plugins: loaded.map(({ plugin }) => plugin),
    hooks,
    mcpServers,
    languageServers,
    outputStyles: loaded.flatMap(({ plugin, contents }) => contents.outputStyles.map((path) => ({ path, plugin }))),
    binDirectories: loaded.flatMap(({ contents }) => contents.bin ?? []),
  };
}

export function prepareData(config: Config, plugin: Plugin): void {
  try {
    ensurePrivateDirectory(dataDirectory(config, plugin.id));
  } catch {
    // Most plugins keep no data, and one that does will name the folder itself.
  }
}

function chooseSkills(config: Config, groups: Group[], problems: Problem[]): Skill[] {
  const rank = ({ origin, place }: Group): number =>
    SKILL_ORDER.indexOf(origin) * 2 + Number(place?.kind === "commands");
  const byName = new Map<string, Skill>();
  const claims = new Map<string, number>();
  const overrides = config.settings.skillOverrides;
  const [nested, usual] = [
    groups.filter(({ place }) => place?.qualifier),
    groups.filter(({ place }) => !place?.qualifier),
  ];
  for (const { contents, origin, plugin, place } of [...usual.sort((a, b) => rank(a) - rank(b)), ...nested]) {
    for (const record of contents.skills) {
      const qualified = place?.qualifier && byName.has(record.name);
      const name = qualified ? commandName(`${place.qualifier}:${record.name}`) : record.name;
      const override = overrides?.[name];
      const winner = byName.get(name);
      if (winner) problems.push(...hidden(record.path, winner.path));
      if (winner || override === "off") continue;
      const userOnly = record.userOnly || override === "user-invocable-only";
      byName.set(name, Object.assign(record, { name, origin, plugin, userOnly, nameOnly: override === "name-only" }));
      for (const alias of record.aliases ?? []) claims.set(alias, (claims.get(alias) ?? 0) + 1);
    }
  }
  const skills = [...byName.values()];
  for (const skill of skills)
    skill.aliases = skill.aliases?.filter((alias) => claims.get(alias) === 1 && !byName.has(alias));
  return skills;
}

function agentOf(config: Config, record: AgentRecord, plugin: Plugin | undefined): AgentDefinition {
  let prompt: string | undefined;
  return Object.assign(record, {
    prompt(): string {
      prompt ??= fillVariables(readDefinition(config, record.source).body.trim(), textVariables(config, plugin));
      return prompt;
    },
  });
}

function inlineAgents(agents: JsonObject, problems: Problem[]): AgentDefinition[] {
  return Object.entries(agents).map(([name, data]) => {
    const source = `--agents (${name})`;
    const prompt = isJsonObject(data) && data.prompt;
    if (!isJsonObject(data) || typeof prompt !== "string") {
      throw new UserError(`${source}: an agent needs a description and a prompt. Add them.`);
    }
    const record = agentRecord({ ...data, name }, source, (type, message) =>
      problems.push({ type, message: `${source}: ${message}` }),
    );
    return { ...record, prompt: () => prompt };
  });
}

function firstOfEachName(agents: AgentDefinition[], problems: Problem[]): AgentDefinition[] {
  const byName = new Map<string, AgentDefinition>();
  for (const agent of agents) {
    const winner = byName.get(agent.name);
    if (winner) problems.push(...hidden(agent.source, winner.source));
    else byName.set(agent.name, agent);
  }
  return [...byName.values()];
}

/** Skill installers link one folder into several places, and that hides nothing. */
function hidden(path: string, winner: string): Problem[] {
  if (realPath(path) === realPath(winner)) return [];
  return [{ type: "warning", message: `${path} is left out, as ${winner} has its name.` }];
}
