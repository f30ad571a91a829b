import { resolve } from "node:path";
import { type Config, expandHome, type Layer, type Settings } from "@rein/settings";
import { anchorsOf } from "../file-rules.ts";
import { escapeGlob, type PathPattern, pathPatterns } from "../path-pattern.ts";
import type { RuleSet } from "../rule-book.ts";

type SandboxSettings = NonNullable<Settings["sandbox"]>;
type Picker<T> = (sandbox: SandboxSettings) => readonly T[] | undefined;

export interface NetworkPolicy {
  allowedDomains: string[];
  deniedDomains: string[];
  /** Other hosts are refused without a question. */
  strictAllowlist: boolean;
}

/** Every layer, or only the administrator's if one of those sets the lock. */
function layersUnder({ layers }: Config, lock: (sandbox: SandboxSettings) => boolean | undefined): Layer[] {
  const managed = layers.filter(({ source }) => source === "managed");
  return managed.some(({ values }) => lock(values.sandbox ?? {})) ? managed : layers;
}

function collect<T>(layers: readonly Layer[], pick: Picker<T>): T[] {
  return layers.flatMap(({ values }) => pick(values.sandbox ?? {}) ?? []);
}

export function excludedCommands(config: Config): string[] {
  const layers = layersUnder(config, (sandbox) => sandbox.allowManagedExcludedCommandsOnly);
  return collect(layers, (sandbox) => sandbox.excludedCommands);
}

export function hiddenVariables({ layers }: Config): string[] {
  return collect(layers, ({ credentials }) => credentials?.envVars).map(({ name }) => name);
}

export function networkPolicy(config: Config, rules: RuleSet): NetworkPolicy {
  const layers = layersUnder(config, ({ network }) => network?.allowManagedDomainsOnly);
  const locked = layers !== config.layers;
  const fromRules = (behavior: "allow" | "deny"): string[] =>
    rules[behavior]
      .filter(({ tool }) => tool === "WebFetch")
      .filter(({ source }) => behavior === "deny" || !locked || layers.some(({ path }) => path === source))
      .flatMap(({ content }) => /^domain:\s*(.+)/.exec(content ?? "")?.[1] ?? []);
  const denied = collect(config.layers, ({ network }) => [...(network?.deniedDomains ?? []), ...(network?.deny ?? [])]);
  return {
    allowedDomains: [...collect(layers, ({ network }) => network?.allowedDomains), ...fromRules("allow")],
    deniedDomains: [...denied.map((entry) => (typeof entry === "string" ? entry : entry.domain)), ...fromRules("deny")],
    strictAllowlist: locked || config.layers.some(({ values }) => values.sandbox?.network?.strictAllowlist),
  };
}

export type PathLists<Entry> = Record<"allowWrite" | "denyWrite" | "allowRead" | "denyRead", Entry[]>;

/** Unlike in a rule, `/x` is absolute here, and `x` starts from the folder that its settings file belongs to. */
export function configuredPaths(config: Config): PathLists<PathPattern> {
  const { cwd, paths } = config;
  const anchors = anchorsOf(config, { root: cwd, directories: [] });
  const patterns = (behavior: "allow" | "deny", pick: Picker<string>, layers = config.layers): PathPattern[] =>
    layers.flatMap((layer) =>
      collect([layer], pick).flatMap((text) => {
        const content = `/${resolve(escapeGlob(layer.anchor), expandHome(text, escapeGlob(paths.home)))}`;
        const rule = { source: layer.path, anchor: layer.anchor, tool: "Read", text, behavior, content, except: [] };
        return pathPatterns(rule, anchors);
      }),
    );
  const denied = ({ filesystem }: SandboxSettings, access: "read" | "write"): string[] =>
    (filesystem?.deny ?? []).flatMap((entry) => {
      if (typeof entry === "string") return entry;
      return access === "read" && entry.access === "write" ? [] : entry.path;
    });
  const readLayers = layersUnder(config, ({ filesystem }) => filesystem?.allowManagedReadPathsOnly);
  return {
    allowWrite: patterns("allow", ({ filesystem }) => filesystem?.allowWrite),
    allowRead: patterns("allow", ({ filesystem }) => filesystem?.allowRead, readLayers),
    denyWrite: patterns("deny", (sandbox) => [...(sandbox.filesystem?.denyWrite ?? []), ...denied(sandbox, "write")]),
    denyRead: patterns("deny", (sandbox) => [
      ...(sandbox.filesystem?.denyRead ?? []),
      ...(sandbox.credentials?.files ?? []).map(({ path }) => path),
      ...denied(sandbox, "read"),
    ]),
  };
}
