import { UserError } from "@rein/core";
import type { Config } from "../config.ts";
import type { Layer, Site } from "../layers.ts";
import { describeItem, type GatedItem, showInvisible } from "./items.ts";
import { splitSettings } from "./settings-items.ts";
import { fingerprint, readApprovals, saveApprovals } from "./store.ts";

export interface Trust {
  /** Whether the project's servers, skills and agents may run code. False when the project is not read at all. */
  trusted: boolean;
  /** Everything in the project that needs trust. */
  items: GatedItem[];
  /** The items that are new or changed. Ask the user exactly when there are any. */
  pending: GatedItem[];
}

export function isProjectLayer(layer: Layer): boolean {
  return layer.source === "project" || layer.source === "local";
}

export function readsProjectFiles(site: Site): boolean {
  return site.sources.includes("project") && !site.bare;
}

export function unapproved(site: Site, items: GatedItem[]): GatedItem[] {
  if (items.length === 0) return [];
  const approvals = readApprovals(site);
  return items.filter((item) => !approvals?.has(fingerprint(site, item)));
}

export function assessTrust(site: Site, layers: readonly Layer[], consented: boolean): Trust {
  const items = layers.filter(isProjectLayer).flatMap((layer) => splitSettings(layer).items);
  const pending = consented ? [] : unapproved(site, items);
  return { trusted: pending.length === 0 && readsProjectFiles(site), items, pending };
}

/** Approves `config.trust.items` for good. Load the configuration again afterwards. */
export function trustProject(config: Config): Promise<void> {
  return saveApprovals(config, config.trust.items);
}

/** The items under their files, safe to print. */
export function describeItems(items: readonly GatedItem[]): string {
  return [...Map.groupBy(items, (item) => item.file)]
    .flatMap(([file, group]) => [`  ${showInvisible(file)}`, ...group.map((item) => `    ${describeItem(item)}`)])
    .join("\n");
}

/** Stops a run in which nobody can be asked about the project's configuration. */
export function requireTrust({ trust }: Config): void {
  if (trust.pending.length === 0) return;
  throw new UserError(
    `This project has configuration that you have not trusted:\n${describeItems(trust.pending)}\n` +
      "Pass --trust to accept it for this run, run `rein trust` to accept it until it changes, " +
      "or pass --setting-sources user to run without it.",
  );
}
