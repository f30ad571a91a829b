import { type HookSource, lineage, type Session } from "@rein/core";
import type { Config, Layer, Settings } from "@rein/settings";
import type { Hook } from "./handler.ts";
import { type ReadHooks, readHooks } from "./read-hooks.ts";

interface Added {
  hooks: Hook[];
  /** They fire in this conversation and its subagents; without one, in all. */
  session?: Session;
}

/** Every hook in force: plugins' first, then those added while running, then settings' from lowest to highest. */
export class HookRegistry {
  private readonly added = new Set<Added>();
  private readonly byLayer = new Map<string, { layer: Layer; read: ReadHooks }>();
  private fromSettings: { layers: readonly Layer[]; hooks: Hook[] } = { layers: [], hooks: [] };
  private fromPlugins?: { sources: readonly HookSource[]; hooks: Hook[] };

  constructor(
    private readonly config: Config,
    private readonly pluginSources: () => readonly HookSource[],
    private readonly warn: (text: string) => void,
  ) {}

  /** What is wrong in the settings files' hooks. A guard that cannot be read must not be skipped in silence. */
  settingsErrors(): string[] {
    this.settingsHooks();
    return [...this.byLayer.values()].flatMap(({ read }) => read.errors);
  }

  add(source: HookSource, session?: Session): () => void {
    const hooks = this.lenient(source).map((hook) =>
      session?.subagent && hook.event === "Stop" ? { ...hook, event: "SubagentStop" } : hook,
    );
    const added = { hooks, session };
    this.added.add(added);
    return () => this.added.delete(added);
  }

  /** For `once`. */
  retire(hook: Hook): void {
    for (const added of this.added) added.hooks = added.hooks.filter((other) => other !== hook);
  }

  has(event: string): boolean {
    return this.list().some((hook) => hook.event === event);
  }

  /** Without a session, also the hooks that were added for any one. */
  list(session?: Session): Hook[] {
    const added = [...this.added].filter((one) => !session || !one.session || lineage(session).includes(one.session));
    const mine = added.flatMap(({ hooks }) => hooks);
    const others = [...this.pluginHooks(), ...mine].filter((hook) => this.admits(hook));
    return [...others, ...this.settingsHooks()];
  }

  /** Whether the locks leave room for a hook that no settings file holds. */
  private admits({ handler, plugin }: Hook): boolean {
    if (handler.type === "callback") return true;
    if (this.config.settings.disableAllHooks) return false;
    if (!plugin) return this.ownAllowed();
    if (!this.managed((values) => values.allowManagedHooksOnly)) return true;
    return this.managed((values) => values.enabledPlugins?.[plugin.id]);
  }

  private managed(pick: (values: Settings) => unknown): boolean {
    return this.config.layers.some(({ source, values }) => source === "managed" && pick(values) === true);
  }

  /** Whether the user's and the project's own hooks run. */
  private ownAllowed(): boolean {
    const locked = this.managed(
      ({ allowManagedHooksOnly, strictPluginOnlyCustomization: kinds }) =>
        allowManagedHooksOnly === true || kinds === true || (Array.isArray(kinds) && kinds.includes("hooks")),
    );
    return !locked && !this.config.settings.disableAllHooks;
  }

  private settingsHooks(): Hook[] {
    const { layers, bare } = this.config;
    if (this.fromSettings.layers === layers) return this.fromSettings.hooks;
    const counted = layers.filter(({ source, values }) => {
      if (!values.hooks) return false;
      if (source === "managed") return !this.managed(({ disableAllHooks }) => disableAllHooks);
      return this.ownAllowed() && (source === "flag" || !bare);
    });
    const all = counted.flatMap((layer) => this.readLayer(layer).hooks);
    // The same handler in several files runs once.
    const hooks = [
      ...new Map(all.map((hook) => [JSON.stringify([hook.event, hook.matcher, hook.handler]), hook])).values(),
    ];
    this.fromSettings = { layers, hooks };
    return hooks;
  }

  private readLayer(layer: Layer): ReadHooks {
    const known = this.byLayer.get(layer.path);
    if (known && Bun.deepEquals(known.layer.values.hooks, layer.values.hooks)) return known.read;
    let read = readHooks({ label: layer.path, hooks: layer.values.hooks });
    read.warnings.forEach(this.warn);
    if (known && read.errors.length > 0) {
      this.warn(`${read.errors.join(" ")} That file's last valid hooks still run.`);
      read = known.read;
    }
    this.byLayer.set(layer.path, { layer, read });
    return read;
  }

  private pluginHooks(): Hook[] {
    const sources = this.pluginSources();
    if (this.fromPlugins?.sources !== sources) {
      this.fromPlugins = { sources, hooks: sources.flatMap((source) => this.lenient(source)) };
    }
    return this.fromPlugins.hooks;
  }

  private lenient(source: HookSource): Hook[] {
    const { hooks, errors, warnings } = readHooks(source);
    [...errors, ...warnings].forEach(this.warn);
    return hooks;
  }
}
