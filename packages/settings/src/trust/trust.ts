import { relative } from "node:path";
import { lazy, UserError } from "@rein/core";
import type { Config } from "../config.ts";
import { isProjectLayer, type Layer, type Site } from "../layers.ts";
import { isInside, realPath } from "../paths.ts";
import { definitionItems, projectFileItems, serverFileItems } from "./file-items.ts";
import { describeItem, type GatedItem, gatedItem, OUTSIDE_FILE, showInvisible } from "./items.ts";
import { scriptsOf } from "./scripts.ts";
import { serverChoice, serverNameOf } from "./server-choices.ts";
import { splitSettings } from "./settings-items.ts";
import { approvalsStamp, fingerprint, readApprovals, saveApprovals, scriptFingerprint } from "./store.ts";

export interface Trust {
  /** Whether the project's servers, skills and agents may run code. False when the project is not read at all. */
  trusted: boolean;
  /** Everything in the project that needs trust. */
  items: GatedItem[];
  /** The items that are new or changed. Ask the user exactly when there are any. */
  pending: GatedItem[];
  /** Whether the user approved this item, which may have been found after the check at start. */
  covers(item: GatedItem): boolean;
  /** Why a command from `file` must not run now, if it is the project's and a script that it names has changed. */
  objection(file: string, command: string): string | undefined;
  /** Whether `rein trust` has run since this was worked out. */
  isOutdated(): boolean;
}

export function readsProjectFiles(site: Site): boolean {
  return site.sources.includes("project") && !site.bare;
}

export function assessTrust(site: Site, layers: readonly Layer[], consented: boolean): Trust {
  const projectLayers = layers.filter(isProjectLayer);
  const items = [
    ...projectLayers.flatMap((layer) => splitSettings(layer).items),
    ...(readsProjectFiles(site) ? projectFileItems(site) : []),
  ].filter((item) => {
    // A rejected server never starts, so there is nothing to ask.
    const server = serverNameOf(item);
    return server === undefined || serverChoice(site, layers, server) !== "rejected";
  });
  const gates = !consented && items.length > 0;
  const stamp = gates ? approvalsStamp(site) : undefined;
  const isOutdated = (): boolean => gates && approvalsStamp(site) !== stamp;
  const approvals = lazy(() => readApprovals(site));
  const isApproved = (print: string): boolean =>
    approvals()?.has(print) === true || (isOutdated() && readApprovals(site)?.has(print) === true);
  const changedScripts = (item: GatedItem): string[] =>
    scriptsOf(site, item)
      .filter((script) => !isApproved(scriptFingerprint(site, script)))
      .map(({ path }) => relative(site.projectRoot, path));
  const covers = (item: GatedItem): boolean =>
    consented || (isApproved(fingerprint(site, item)) && changedScripts(item).length === 0);

  function objection(file: string, command: string): string | undefined {
    const item = items.find((one) => one.file === file);
    // A hook stays in use while a change to its file waits for trust.
    if (consented || !(item || projectLayers.some(({ path }) => path === file))) return undefined;
    const changed = changedScripts(gatedItem(item?.kind === "plugin" ? "plugin" : "hook", file, command));
    if (changed.length === 0) return undefined;
    return `${showInvisible(changed.join(", "))} changed after you trusted this project. Review it, then run \`rein trust\`.`;
  }

  const pending = items
    .filter((item) => !covers(item))
    .map((item) => (isApproved(fingerprint(site, item)) ? { ...item, changedScripts: changedScripts(item) } : item));
  return { trusted: pending.length === 0 && readsProjectFiles(site), items, pending, covers, objection, isOutdated };
}

/**
 * Whether a project's skill, command or agent, as it is on disk now, does only what the user
 * approved. Ask before acting on one: it may have been found or changed after the check at start.
 */
export function isTrustedFile(config: Config, path: string): boolean {
  const { trust } = config;
  const target = realPath(path);
  if (isInside(target, config.projectRoot)) return definitionItems(config, path).every(trust.covers);
  const links = trust.items.filter((item) => item.kind === OUTSIDE_FILE && isInside(target, item.value));
  return [...links, gatedItem(OUTSIDE_FILE, path, target)].some(trust.covers);
}

/** Why a server of the project's `.mcp.json` at `path` must not start, if so. */
export function serverRefusal(config: Config, path: string, name: string): string | undefined {
  if (serverChoice(config, config.layers, name) === "rejected") return "It is listed in disabledMcpjsonServers.";
  const items = serverFileItems(config, path).filter((item) => (serverNameOf(item) ?? name) === name);
  return items.every(config.trust.covers) ? undefined : `${path} is not trusted. Run \`rein trust\` to review it.`;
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
