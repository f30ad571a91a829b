import { mkdtempSync, renameSync, rmSync, statSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { UserError } from "@rein/core";
import { type Config, ensurePrivateDirectory, isInside, realPath, withFileLock, writeAtomic } from "@rein/settings";
import { INSTALLED_FILE, ownRoot } from "../places.ts";
import {
  type Installation,
  type KnownMarketplace,
  MARKETPLACES_FILE,
  readInstalled,
  readKnownMarketplaces,
  STATE_VERSION,
} from "../state.ts";

const DAY_MS = 86_400_000;
/** The names that `publish` gives. Anything else in those folders is not rein's to delete. */
const COPY = `*-${"[0-9a-f]".repeat(8)}`;

export interface State {
  installations: Installation[];
  marketplaces: Map<string, KnownMarketplace>;
}

export function readState(config: Config): State {
  const root = ownRoot(config);
  // Saving would drop a record that was not understood.
  const installations = readInstalled(root, true, (message) => {
    throw new UserError(message);
  });
  return { installations, marketplaces: readKnownMarketplaces(root) };
}

/** Lends a scratch folder on the same file system as the installed copies, so that publishing is one rename. */
export async function withStaging<T>(config: Config, work: (staging: string) => Promise<T>): Promise<T> {
  const parent = join(ownRoot(config), "staging");
  ensurePrivateDirectory(parent);
  const staging = realPath(mkdtempSync(`${parent}/`));
  try {
    return await work(staging);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}

/** Moves a finished copy to a folder of its own. A copy is never changed in place, as sessions may be running from it. */
export function publish(config: Config, staged: string, folder: string, version: string): string {
  const unique = `${version.replace(/[^\w.+-]|^\./g, "-").slice(0, 40)}-${crypto.randomUUID().slice(0, 8)}`;
  const destination = join(ownRoot(config), folder, unique);
  ensurePrivateDirectory(dirname(destination));
  renameSync(staged, destination);
  return destination;
}

/** Changes rein's records while no other process does. */
export function updateState<T>(config: Config, change: (state: State) => T): Promise<T> {
  const root = ownRoot(config);
  return withFileLock(join(root, "state"), () => {
    const state = readState(config);
    const before = copiesOf(state);
    const result = change(state);
    const plugins = Object.groupBy(state.installations, ({ id }) => id);
    const save = (file: string, content: object): void =>
      writeAtomic(join(root, file), `${JSON.stringify(content, null, 2)}\n`);
    const records = Object.entries(plugins).map(([id, group]) => [
      id,
      group?.map(({ id: _id, own: _own, ...record }) => record),
    ]);
    save(INSTALLED_FILE, { version: STATE_VERSION, plugins: Object.fromEntries(records) });
    save(MARKETPLACES_FILE, { version: 1, marketplaces: Object.fromEntries(state.marketplaces) });
    sweep(config, before, copiesOf(state));
    return result;
  });
}

function copiesOf({ installations, marketplaces }: State): string[] {
  return [
    ...installations.map((one) => one.installPath),
    ...[...marketplaces.values()].map((one) => one.installLocation),
  ];
}

/** A copy that no record names stays for some days, counted from when the last one let go of it. */
function sweep(config: Config, before: string[], inUse: string[]): void {
  const cwd = ownRoot(config);
  for (const pattern of [`cache/*/*/${COPY}`, `marketplaces/*/${COPY}`, "staging/*"]) {
    const days = pattern === "staging/*" ? 1 : config.limits.pluginKeepDays;
    for (const folder of new Bun.Glob(pattern).scanSync({ cwd, onlyFiles: false })) {
      const path = join(cwd, folder);
      if (inUse.some((used) => isInside(used, path))) continue;
      if (before.some((used) => isInside(used, path))) utimesSync(path, new Date(), new Date());
      const age = Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);
      if (days === 0 || age > days * DAY_MS) rmSync(path, { recursive: true, force: true });
    }
  }
}
