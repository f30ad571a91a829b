import { join } from "node:path";
import { type JsonObject, lazy, messageOf, UserError } from "@rein/core";
import { type Config, isJsonObject, readJsonFile, realPath } from "@rein/settings";
import * as z from "zod";
import { claudeRoot, INSTALLED_FILE, ownRoot } from "./places.ts";

export const STATE_VERSION = 2;
export const MARKETPLACES_FILE = "known_marketplaces.json";
const MARKETPLACE_FILE = ".claude-plugin/marketplace.json";
const SCOPE_RANKS: Record<string, number> = { local: 0, project: 1 };

export interface InstallRecord extends JsonObject {
  scope: string;
  projectPath?: string;
  installPath: string;
  version?: string;
  /** In rein's own records: the marketplace's entry and source, as they were at install. */
  entry?: unknown;
  marketplaceSource?: unknown;
}

export interface Installation extends InstallRecord {
  id: string;
  /** False for one that Claude Code installed. */
  own: boolean;
}

export interface KnownMarketplace {
  source?: unknown;
  installLocation: string;
  lastUpdated?: string;
}

const recordSchema = lazy(() =>
  z.looseObject({
    scope: z.string().default("user"),
    projectPath: z.string().optional(),
    installPath: z.string(),
    version: z.string().optional(),
  }),
);
const installedSchema = lazy(() =>
  z.object({ version: z.number().optional(), plugins: z.record(z.string(), z.unknown()).default({}) }),
);
const knownSchema = lazy(() =>
  z.object({ source: z.unknown().optional(), installLocation: z.string(), lastUpdated: z.string().optional() }),
);

/** Every record of one state folder. A record that cannot be read leaves the others. */
export function readInstalled(root: string, own: boolean, report: (message: string) => void): Installation[] {
  const path = join(root, INSTALLED_FILE);
  const state = readJsonFile(path, installedSchema());
  if (own && (state?.version ?? 0) > STATE_VERSION) throw new UserError(`${path} is from a newer rein. Update rein.`);
  return Object.entries(state?.plugins ?? {}).flatMap(([id, records]) =>
    [records].flat().flatMap((written) => {
      const { data } = recordSchema().safeParse(written, { jitless: true });
      if (!data) report(`${path}: the record of ${id} cannot be read. Fix or remove it.`);
      return data ? { ...data, id, own } : [];
    }),
  );
}

/** For each id, the installation that applies here: rein's before Claude Code's, then the narrowest scope's. */
export function chooseInstallations(
  config: Config,
  report: (message: string) => void,
  read: typeof readInstalled = readInstalled,
): Installation[] {
  const all = [ownRoot(config), claudeRoot(config)].flatMap((root, index) => {
    try {
      return read(root, index === 0, report);
    } catch (error) {
      report(messageOf(error));
      return [];
    }
  });
  const applying = all.filter((one) => appliesHere(config, one));
  const rank = ({ own, scope }: Installation): number => (own ? 0 : 3) + (SCOPE_RANKS[scope] ?? 2);
  return [...Map.groupBy(applying, ({ id }) => id).values()].flatMap(
    (group) => group.sort((a, b) => rank(a) - rank(b))[0] ?? [],
  );
}

export function appliesHere({ cwd, projectRoot, mainRoot }: Config, { scope, projectPath }: InstallRecord): boolean {
  return !["project", "local"].includes(scope) || [cwd, projectRoot, mainRoot].includes(realPath(projectPath ?? ""));
}

/** Whether settings switch it on or off. Undefined leaves it to the plugin's own default. */
export function enabledSetting(config: Config, { id, scope }: Installation): boolean | undefined {
  const setting = config.settings.enabledPlugins?.[id];
  if (setting !== undefined) return setting === true;
  return scope === "managed" || config.sources.some((source) => source === scope) ? undefined : false;
}

export function readKnownMarketplaces(root: string): Map<string, KnownMarketplace> {
  const file = readJsonFile(join(root, MARKETPLACES_FILE), z.record(z.string(), z.unknown())) ?? {};
  // rein's own file carries a version, with the marketplaces one level down.
  const entries = typeof file.version === "number" && isJsonObject(file.marketplaces) ? file.marketplaces : file;
  return new Map(
    Object.entries(entries).flatMap(([name, written]) => {
      const { data } = knownSchema().safeParse(written, { jitless: true });
      return data ? [[name, data] as const] : [];
    }),
  );
}

export function marketplaceFile(location: string): string {
  return location.endsWith(".json") ? location : join(location, MARKETPLACE_FILE);
}

export function splitId(id: string): { name: string; marketplace?: string } {
  const at = id.lastIndexOf("@");
  return at > 0 ? { name: id.slice(0, at), marketplace: id.slice(at + 1) } : { name: id };
}
