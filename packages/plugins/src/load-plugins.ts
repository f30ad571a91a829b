import { existsSync } from "node:fs";
import { join } from "node:path";
import { lazy, messageOf, UserError } from "@rein/core";
import { type Config, isJsonObject, readJsonFile, statIfPresent } from "@rein/settings";
import { gatedItem } from "@rein/settings/trust/items";
import * as z from "zod";
import type { IndexCache, Watch } from "./index-cache.ts";
import { claudeRoot, INSTALLED_FILE, type LoadOptions, type Place } from "./places.ts";
import { requireAllowedMarketplace } from "./policy.ts";
import type { PluginContents, ScanOptions } from "./scan-plugin.ts";
import {
  chooseInstallations,
  enabledSetting,
  type Installation,
  MARKETPLACES_FILE,
  marketplaceFile,
  readInstalled,
  readKnownMarketplaces,
  splitId,
} from "./state.ts";
import type { Origin, Plugin, Problem } from "./types.ts";
import { describePlugin } from "./variables.ts";

export interface LoadedPlugin {
  plugin: Plugin;
  contents: PluginContents;
  origin: Origin;
}

/** The manifest's schema is built only when the index misses. */
function scanPlugin(config: Config, root: string, options: ScanOptions): PluginContents {
  return (require("./scan-plugin.ts") as typeof import("./scan-plugin.ts")).scanPlugin(config, root, options);
}

export class PluginLoader {
  private readonly claudeMarketplaces = lazy(() => readKnownMarketplaces(claudeRoot(this.config)));
  private readonly listings = new Map<string, unknown[]>();

  constructor(
    private readonly config: Config,
    private readonly cache: IndexCache,
    private readonly problems: Problem[],
  ) {}

  /** The enabled plugins. Of two with one name, `--plugin-dir` wins, so that an author can try a change. */
  load({ pluginDirectories = [] }: LoadOptions, folders: { root: string; place: Place }[]): LoadedPlugin[] {
    const loaded = [
      ...pluginDirectories.flatMap((root) => this.sideloaded(root)),
      ...(this.config.bare ? [] : this.installed()),
      ...folders.flatMap(({ root, place }) => this.attempt(root, () => this.amongSkills(root, place))),
    ];
    const byName = new Map<string, LoadedPlugin>();
    for (const one of loaded) {
      const { id, name } = one.plugin;
      const first = byName.get(name)?.plugin.id;
      if (!first) byName.set(name, one);
      else this.problems.push({ type: "warning", plugin: id, message: `${id} is left out, as ${first} has its name.` });
    }
    for (const { plugin, contents } of byName.values()) {
      for (const needed of contents.dependencies.filter((one) => !byName.has(splitId(one).name))) {
        const message = `${plugin.id} needs the plugin ${needed}. Run \`rein plugin install ${needed}\`.`;
        this.problems.push({ type: "error", plugin: plugin.id, message });
      }
    }
    return [...byName.values()];
  }

  contentsOf(installation: Installation): PluginContents {
    const { id, own, installPath } = installation;
    return this.cache.scan(installPath, id, (watch) => {
      const entry = own ? installation.entry : this.claudeEntry(id, watch);
      return scanPlugin(this.config, installPath, { watch, entry, name: splitId(id).name });
    });
  }

  /** Empty if the folder cannot be read. */
  idAmongSkills(root: string, place: Place): string[] {
    return this.attempt(root, () => this.scanAmongSkills(root, place).id);
  }

  private sideloaded(root: string): LoadedPlugin[] {
    if (!statIfPresent(root)?.isDirectory())
      throw new UserError(`--plugin-dir: ${root} is not a directory. Check the path.`);
    return this.attempt(root, () => {
      const contents = this.cache.scan(root, "", (watch) => scanPlugin(this.config, root, { watch }));
      return this.loaded(`${contents.name}@inline`, root, contents);
    });
  }

  private installed(): LoadedPlugin[] {
    const { config, problems } = this;
    const installations = chooseInstallations(
      config,
      (message) => problems.push({ type: "error", message }),
      (...args) => this.records(...args),
    );
    const ids = new Set(installations.map(({ id }) => id));
    for (const [id, enabled] of Object.entries(config.settings.enabledPlugins ?? {})) {
      if (enabled !== true || ids.has(id) || /@(builtin|inline|skills-dir)$/.test(id)) continue;
      const message = `${id} is enabled, but not installed. Run \`rein plugin install ${id}\`.`;
      problems.push({ type: "error", plugin: id, message });
    }
    return installations.flatMap((installation) => {
      const { id, own, installPath } = installation;
      const enabled = enabledSetting(config, installation);
      if (enabled === false) return [];
      return this.attempt(id, () => {
        const { marketplace = "" } = splitId(id);
        requireAllowedMarketplace(config, marketplace, () =>
          own ? installation.marketplaceSource : this.claudeMarketplaces().get(marketplace)?.source,
        );
        const contents = this.contentsOf(installation);
        contents.version ??= installation.version;
        return (enabled ?? contents.defaultEnabled) ? this.loaded(id, installPath, contents) : undefined;
      });
    });
  }

  private records(root: string, own: boolean, report: (message: string) => void): Installation[] {
    const path = join(root, INSTALLED_FILE);
    if (!existsSync(path)) return [];
    const { installations, errors } = this.cache.scan(path, String(own), (watch) => {
      const errors: string[] = [];
      watch(path);
      return { installations: readInstalled(root, own, (message) => errors.push(message)), errors };
    });
    errors.forEach(report);
    return installations;
  }

  private scanAmongSkills(root: string, place: Place): { id: string; contents: PluginContents } {
    const { config } = this;
    const boundary = place.root ? { root: place.root, mayLeave: config.trust.covers } : undefined;
    const contents = boundary
      ? scanPlugin(config, root, { watch: existsSync, boundary })
      : this.cache.scan(root, "", (watch) => scanPlugin(config, root, { watch }));
    return { id: `${contents.name}@skills-dir`, contents };
  }

  private amongSkills(root: string, place: Place): LoadedPlugin | undefined {
    const { config } = this;
    requireAllowedMarketplace(config, "skills-dir", () => ({ source: "skills-dir" }));
    const { id, contents } = this.scanAmongSkills(root, place);
    if ((config.settings.enabledPlugins?.[id] ?? contents.defaultEnabled) !== true) return undefined;
    const approved = (path: string): boolean =>
      config.trust.covers(gatedItem("plugin", path, config.texts.read(path)?.replace(/\n\s*/g, " ")));
    if (place.root && !(contents.configFiles.length > 0 && contents.configFiles.every(approved))) {
      throw new UserError("It is not trusted. Run `rein trust`, or pass --trust.");
    }
    return { ...this.loaded(id, root, contents), origin: place.root ? place.origin : "plugin" };
  }

  private loaded(id: string, root: string, contents: PluginContents): LoadedPlugin {
    const plugin = describePlugin(this.config, id, root, contents);
    for (const problem of contents.problems) this.problems.push({ ...problem, plugin: id });
    for (const [key, { required }] of Object.entries(contents.options)) {
      if (!required || plugin.options[key]) continue;
      const message = `${id} needs its option ${key}. Run \`rein plugin install ${id} --config ${key}=VALUE\`.`;
      this.problems.push({ type: "error", plugin: id, message });
    }
    return { plugin, contents, origin: "plugin" };
  }

  private attempt<Loaded>(plugin: string, load: () => Loaded | undefined): Loaded[] {
    try {
      const loaded = load();
      return loaded ? [loaded] : [];
    } catch (error) {
      this.problems.push({ type: "error", plugin, message: `The plugin ${plugin} did not load. ${messageOf(error)}` });
      return [];
    }
  }

  /** Claude Code keeps a plugin's entry only in its marketplace, and some plugins are nothing but that entry. */
  private claudeEntry(id: string, watch: Watch): unknown {
    const { name, marketplace = "" } = splitId(id);
    watch(join(claudeRoot(this.config), MARKETPLACES_FILE));
    const location = this.claudeMarketplaces().get(marketplace)?.installLocation;
    const path = location && marketplaceFile(location);
    if (!path || !watch(path)) return undefined;
    const entries =
      this.listings.get(path) ?? readJsonFile(path, z.object({ plugins: z.array(z.unknown()) }))?.plugins ?? [];
    this.listings.set(path, entries);
    return entries.find((entry) => isJsonObject(entry) && entry.name === name);
  }
}
