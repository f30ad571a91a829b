import { join } from "node:path";
import { type HookSource, lazy } from "@rein/core";
import { type Config, isJsonObject, isProjectLayer, readJsonFile } from "@rein/settings";
import * as z from "zod";
import { ownRoot } from "./places.ts";
import type { PluginContents } from "./scan-plugin.ts";
import type { Plugin } from "./types.ts";

const VARIABLE = /\$\{(CLAUDE_(?:PLUGIN_ROOT|PLUGIN_DATA|PROJECT_DIR)|user_config\.[\w-]+)\}/g;
const secretsSchema = lazy(() => z.object({ plugins: z.record(z.string(), z.record(z.string(), z.string())) }));

export function dataDirectory(config: Config, id: string): string {
  return `${ownRoot(config)}/data/${id.replace(/[^\w-]/g, "-")}`;
}

/** Sensitive options are kept apart from settings, which people share and commit. */
export function secretsFile(config: Config): string {
  return join(ownRoot(config), "credentials.json");
}

export function describePlugin(config: Config, id: string, root: string, contents: PluginContents): Plugin {
  const env: Record<string, string> = {
    CLAUDE_PLUGIN_ROOT: root,
    CLAUDE_PLUGIN_DATA: dataDirectory(config, id),
    CLAUDE_PROJECT_DIR: config.cwd,
  };
  const options: Plugin["options"] = {};
  for (const [key, spec] of Object.entries(contents.options)) {
    const secret = spec.sensitive ? readJsonFile(secretsFile(config), secretsSchema())?.plugins[id]?.[key] : undefined;
    const value = secret ?? configuredOption(config, id, key) ?? spec.default;
    if (value === undefined) continue;
    options[key] = { value: String(value), sensitive: spec.sensitive === true };
    env[`CLAUDE_PLUGIN_OPTION_${key.toUpperCase().replace(/\W/g, "_")}`] = String(value);
  }
  return { id, name: contents.name, root, version: contents.version, env, options };
}

/** A project may not configure a plugin: that would let it steer the plugin's programs. */
function configuredOption({ layers }: Config, id: string, key: string): unknown {
  return layers
    .filter((layer) => !isProjectLayer(layer))
    .map(({ values }) => values.pluginConfigs?.[id]?.options?.[key])
    .findLast((value) => value !== undefined);
}

/** The variables of text that the model will read, so without sensitive options. */
export function textVariables(config: Config, plugin: Plugin | undefined): Record<string, string> {
  if (!plugin) return { CLAUDE_PROJECT_DIR: config.cwd };
  const paths = Object.entries(plugin.env).filter(([name]) => !name.startsWith("CLAUDE_PLUGIN_OPTION_"));
  const options = Object.entries(plugin.options).map(([key, { value, sensitive }]) => [
    `user_config.${key}`,
    sensitive ? "[sensitive]" : value,
  ]);
  return Object.fromEntries([...paths, ...options]);
}

export function fillVariables(text: string, values: Record<string, string>): string {
  return text.replace(/\$\{([\w.-]+)\}/g, (written, name: string) =>
    Object.hasOwn(values, name) ? (values[name] ?? "") : written,
  );
}

/** Expands the plugin's variables in every string of a configuration. */
export function expandConfiguration(value: unknown, plugin: Plugin): unknown {
  if (typeof value === "string") {
    return value.replace(
      VARIABLE,
      (written, name: string) =>
        plugin.env[name] ?? plugin.options[name.slice("user_config.".length)]?.value ?? written,
    );
  }
  if (Array.isArray(value)) return value.map((item) => expandConfiguration(item, plugin));
  if (!isJsonObject(value)) return value;
  // A shell runs this one, and reads the variables from its environment.
  const entries = Object.entries(value).map(([key, item]) => [
    key,
    key === "headersHelper" ? item : expandConfiguration(item, plugin),
  ]);
  return Object.fromEntries(entries);
}

/** A shell command is left as written: its paths are quoted when it runs, and options reach it as variables. */
export function expandHooks(
  { label, hooks }: HookSource,
  plugin: Plugin,
  report: (message: string) => void,
): HookSource {
  const visit = (value: unknown): unknown[] => {
    if (Array.isArray(value)) return [value.flatMap(visit)];
    if (!isJsonObject(value)) return [value];
    if (typeof value.type !== "string") {
      return [Object.fromEntries(Object.entries(value).map(([key, item]) => [key, visit(item)[0]]))];
    }
    if (value.type !== "command" || value.args) return [expandConfiguration(value, plugin)];
    if (!String(value.command).includes("${user_config.")) return [value];
    report(`${label}: a shell command cannot hold \${user_config.*}. Use "args", or $CLAUDE_PLUGIN_OPTION_<KEY>.`);
    return [];
  };
  return { label, hooks: visit(hooks)[0], plugin };
}
