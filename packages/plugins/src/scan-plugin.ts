import { basename, join, resolve } from "node:path";
import { type JsonObject, messageOf, UserError } from "@rein/core";
import { type Config, isInside, isJsonObject, parseJson, readJsonFile, realPath } from "@rein/settings";
import type { Boundary } from "@rein/settings/walk";
import * as z from "zod";
import { DefinitionScanner } from "./definitions.ts";
import { commandName } from "./fields.ts";
import type { Watch } from "./index-cache.ts";
import { MANIFEST_FILE, type Manifest, manifestSchema, type OptionSpec } from "./manifest.ts";
import type { Definitions } from "./types.ts";

/** A plugin's folder as plain data, with no variable expanded. */
export interface PluginContents extends Definitions {
  name: string;
  version?: string;
  description?: string;
  defaultEnabled: boolean;
  dependencies: string[];
  options: Record<string, OptionSpec>;
  hooks: { label: string; hooks: unknown }[];
  mcpServers: JsonObject;
  languageServers: JsonObject;
  outputStyles: string[];
  bin?: string;
  /** The JSON files that were read. */
  configFiles: string[];
}

export interface ScanOptions {
  /** Its entry in a marketplace. */
  entry?: unknown;
  /** For a plugin that does not name itself, if not its folder's name. */
  name?: string;
  watch: Watch;
  boundary?: Boundary;
}

const COMPONENTS = ["skills", "commands", "agents", "outputStyles", "hooks", "mcpServers", "lspServers"] as const;
const UNSUPPORTED_FILES = ["workflows", "themes", "monitors", "settings.json"];
const UNSUPPORTED_KEYS = ["workflows", "channels", "experimental"];
const objectSchema = z.record(z.string(), z.unknown());

/** Throws UserError if the manifest cannot be read. Any other fault is one of the result's problems. */
export function scanPlugin(config: Config, root: string, options: ScanOptions): PluginContents {
  const { watch, boundary } = options;
  if (!watch(root)) throw new UserError(`${root} does not exist. Check the path, or install the plugin again.`);
  const manifestPath = join(root, MANIFEST_FILE);
  const manifest = watch(manifestPath) ? readJsonFile(manifestPath, manifestSchema) : undefined;
  const entry = options.entry
    ? parseJson(JSON.stringify(options.entry), "Its marketplace entry", manifestSchema)
    : undefined;
  if (entry?.strict === false && COMPONENTS.some((key) => manifest?.[key] !== undefined)) {
    throw new UserError(`${manifestPath} declares components, but its entry has "strict": false. Keep one of the two.`);
  }
  const declarations = [manifest, entry].filter((one) => one !== undefined);
  const merged: Partial<Manifest> = { ...entry, ...manifest };
  const name = merged.name ?? options.name ?? commandName(basename(root));
  const scanner = new DefinitionScanner(config, watch, { plugin: name, pluginRoot: root, boundary });
  const configFiles = manifest ? [manifestPath] : [];

  function locate(written: string): string[] {
    const path = resolve(root, written);
    const inside = isInside(path, root);
    if (inside && !watch(path)) scanner.report("error", `${manifestPath}: ${written} does not exist. Fix the path.`);
    else if (inside && isInside(realPath(path), realPath(root))) return [path];
    else scanner.report("error", `${manifestPath}: ${written} is outside the plugin. Move it inside.`);
    return [];
  }

  function declared(key: "skills" | "commands" | "agents" | "outputStyles"): string[] | undefined {
    const lists = declarations.filter((one) => one[key] !== undefined);
    return lists.length > 0 ? lists.flatMap((one) => one[key] ?? []).flatMap(locate) : undefined;
  }

  /** The default file, the files that are named and what is written inline, each once. */
  function configurations(key: "hooks" | "mcpServers" | "lspServers", file: string): [string, JsonObject][] {
    const written = declarations.flatMap<string | JsonObject>((one) => one[key] ?? []);
    const usual = watch(join(root, file)) ? [join(root, file)] : [];
    const items = new Set([
      ...usual,
      ...written.flatMap<string | JsonObject>((one) => (typeof one === "string" ? locate(one) : one)),
    ]);
    return [...items].flatMap((item): [string, JsonObject][] => {
      if (typeof item !== "string") return [[manifestPath, item]];
      configFiles.push(item);
      try {
        return [[item, readJsonFile(item, objectSchema) ?? {}]];
      } catch (error) {
        scanner.report("error", messageOf(error));
        return [];
      }
    });
  }

  function servers(key: "mcpServers" | "lspServers", file: string): JsonObject {
    // An empty object in the manifest is how authors say that the file is for their own use.
    if (Bun.deepEquals(manifest?.[key], {}) && !entry?.[key]) return {};
    const groups = configurations(key, file).map(([, one]) => (isJsonObject(one[key]) ? one[key] : one));
    return Object.fromEntries(groups.flatMap(Object.entries).filter(([server]) => server !== "$schema"));
  }

  const skillFolders = declared("skills");
  const sharesRoot = entry?.skills !== undefined && /^\.\/?$/.test(String(entry.source));
  if (!sharesRoot) scanner.skills(join(root, "skills"));
  for (const folder of skillFolders ?? []) scanner.skills(folder);
  if (!skillFolders && scanner.found.skills.length === 0 && watch(join(root, "SKILL.md"))) scanner.skills(root);
  for (const path of declared("commands") ?? [join(root, "commands")]) scanner.commands(path);
  for (const path of declared("agents") ?? [join(root, "agents")]) scanner.agents(path);

  const hooks = configurations("hooks", "hooks/hooks.json").map(([label, content]) => {
    const { modules, description: _description, $schema: _schema, ...events } = content;
    if (modules) scanner.report("unsupported", `${label}: rein does not run in-process modules. Its other hooks run.`);
    return { label, hooks: events.hooks ?? events };
  });
  const unsupported = [
    ...UNSUPPORTED_FILES.filter((file) => watch(join(root, file))),
    ...UNSUPPORTED_KEYS.filter((key) => key in merged),
  ];
  for (const part of new Set(unsupported)) {
    scanner.report("unsupported", `${root}: rein does not support a plugin's ${part}. The rest of it loads.`);
  }

  const { skills, agents, problems } = scanner.found;
  return {
    name,
    version: merged.version,
    description: merged.description,
    defaultEnabled: merged.defaultEnabled ?? true,
    dependencies: (merged.dependencies ?? []).map((one) => (typeof one === "string" ? one : one.name)),
    options: merged.userConfig ?? {},
    skills,
    agents,
    hooks,
    mcpServers: servers("mcpServers", ".mcp.json"),
    languageServers: servers("lspServers", ".lsp.json"),
    outputStyles: (declared("outputStyles") ?? [join(root, "output-styles")]).flatMap((path) => scanner.markdown(path)),
    bin: watch(join(root, "bin")) ? join(root, "bin") : undefined,
    configFiles,
    problems,
  };
}
