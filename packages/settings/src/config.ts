import { lazy, messageOf } from "@rein/core";
import { readClaudeState } from "./claude-state.ts";
import { sharedEnvironment } from "./credential-variables.ts";
import { TextCache } from "./files.ts";
import { findSettingsFiles, isProjectLayer, type Layer, type SettingSource, type Site } from "./layers.ts";
import type { LimitName, Limits } from "./limits/index.ts";
import { resolveLimits } from "./limits/resolve.ts";
import { mergeLayers, mergeSettings } from "./merge.ts";
import { type Environment, realPath, resolvePaths } from "./paths.ts";
import { findProject } from "./project.ts";
import type { Settings } from "./schema/index.ts";
import { inheritTrust } from "./trust/inherit.ts";
import { splitSettings } from "./trust/settings-items.ts";
import { assessTrust, type Trust } from "./trust/trust.ts";

export interface ConfigOptions {
  cwd: string;
  env: Environment;
  /** `--settings`: a path or inline JSON. */
  flagSettings?: string;
  /** `--setting-sources`. Naming `project` is consent to its configuration, so leave this unset by default. */
  sources?: readonly SettingSource[];
  /** `--trust`: accept the project's configuration for this run. */
  trust?: boolean;
  bare?: boolean;
  /** Settings files not to read. Only for looking at the rest: their deny rules are lost. */
  leavesOut?(path: string): boolean;
}

/** The part of the configuration that `refresh` replaces. Read it from the Config at each use. */
interface Resolved {
  /** The process's environment under the `env` of trusted settings, as child processes get it. */
  env: Record<string, string>;
  /** The same, with any credentials that children are not to see. */
  privateEnv: Record<string, string>;
  /** From lowest to highest. A project's layers hold only what is harmless or approved. */
  layers: Layer[];
  settings: Settings;
  limits: Limits;
  /** `default`, a file, a variable or the organisation's URL. */
  limitSources: Record<LimitName, string>;
  trust: Trust;
}

export interface Config extends Site, Resolved {
  /** Things to tell the user at start. */
  warnings: string[];
  /** Reads again the settings files that changed. Costs one stat per file when none did. */
  reload(): void;
  /** Reloads, and hands over all that changed since the last call, for the caller to report. */
  refresh(): ConfigChanges;
}

export interface ConfigChanges {
  changed: Pick<Layer, "source" | "path">[];
  /** Each is given once. A broken file keeps its last valid values. */
  warnings: string[];
}

export async function loadConfig(options: ConfigOptions): Promise<Config> {
  const cwd = realPath(options.cwd);
  const paths = resolvePaths(cwd, options.env);
  const warnings: string[] = [];
  const site: Site = {
    cwd,
    ...findProject(cwd),
    paths,
    realHome: realPath(paths.home),
    sources: options.sources ?? ["user", "project", "local"],
    bare: options.bare ?? false,
    texts: new TextCache(),
    claudeState: lazy(() => readClaudeState(paths.claudeJson, (message) => warnings.push(message))),
  };
  const consented = options.trust === true || options.sources?.includes("project") === true;
  const files = findSettingsFiles(site, options.flagSettings, options.leavesOut);
  const changes: ConfigChanges = { changed: [], warnings: [] };
  const readLayers = (): Layer[] => files.flatMap((file) => file.layer ?? []);

  function resolve(warn: (message: string) => void, previous: readonly Layer[]): Resolved {
    const read = readLayers();
    const trust = assessTrust(site, read, consented);
    const layers = trust.pending.length === 0 ? read : read.map((layer) => withhold(layer, trust, previous));
    const settings = mergeLayers(layers);
    const privateEnv = definedValues({ ...options.env, ...settings.env });
    const env = sharedEnvironment(privateEnv, settings);
    return { env, privateEnv, layers, settings, trust, ...resolveLimits({ layers, env, paths: site.paths, warn }) };
  }

  function refresh(): ConfigChanges {
    reload();
    return { changed: changes.changed.splice(0), warnings: changes.warnings.splice(0) };
  }

  function reload(): void {
    const changedBefore = changes.changed.length;
    const keepingLastValues = (step: () => void): void => {
      try {
        step();
      } catch (error) {
        changes.warnings.push(`${messageOf(error)} The last valid settings still apply.`);
      }
    };
    for (const file of files) {
      keepingLastValues(() => {
        const before = file.layer;
        const layer = file.update() ? (file.layer ?? before) : undefined;
        if (layer) changes.changed.push({ source: layer.source, path: layer.path });
      });
    }
    if (changes.changed.length === changedBefore && !config.trust.isOutdated()) return;
    keepingLastValues(() => {
      const pendingBefore = config.trust.pending.length;
      Object.assign(
        config,
        resolve((message) => changes.warnings.push(message), config.layers),
      );
      if (config.trust.pending.length > pendingBefore) {
        changes.warnings.push(
          "The project's configuration changed. Run `rein trust` to review and accept what is new.",
        );
      }
    });
  }

  for (const file of files) file.update();
  const config: Config = {
    ...site,
    ...resolve((message) => warnings.push(message), []),
    warnings,
    reload,
    refresh,
  };
  if (!consented && !options.leavesOut && (await inheritTrust(config, readLayers())))
    Object.assign(
      config,
      resolve(() => {}, []),
    );
  return config;
}

/** A layer without what is not approved. Hooks and variables in use stay: a pull must not switch off a guard. */
function withhold(layer: Layer, trust: Trust, previous: readonly Layer[]): Layer {
  if (!isProjectLayer(layer)) return layer;
  const { hooks, env } = previous.find(({ path }) => path === layer.path)?.values ?? {};
  const inUse = { ...(hooks && { hooks }), ...(env && { env }) };
  return { ...layer, values: mergeSettings(inUse, splitSettings(layer, trust.covers).usable) };
}

function definedValues(env: Environment): Record<string, string> {
  return Object.fromEntries(Object.entries(env).filter((entry): entry is [string, string] => entry[1] !== undefined));
}
