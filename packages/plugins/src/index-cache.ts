import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Config, writeAtomic } from "@rein/settings";
import { version } from "../../../package.json";

const FORMAT = 1;
/** A file's clock is coarse, so one this new could change again and keep its stamp. */
const SETTLE_MS = 20;
const MISSING = 0;
const UNSETTLED = -1;

/** Notes that a scan depends on `path`, and says whether it exists. */
export type Watch = (path: string) => boolean;

interface Entry {
  /** What the scan was given besides the files. */
  input: string;
  /** Relative to the scanned folder, if they lie in it. */
  paths: string[];
  stamps: number[];
  value: unknown;
}

/** What earlier runs found in folders of plugins and skills, used for as long as one stat per file agrees. */
export class IndexCache {
  private readonly path: string;
  private readonly entries: Record<string, Entry>;
  /** What else could make a scan of the same files come out differently. */
  private readonly conditions: string;
  private changed = false;

  constructor(config: Config) {
    this.path = join(config.paths.cache, `extensions-${FORMAT}.json`);
    this.entries = readEntries(this.path);
    this.conditions = `${version} ${config.limits.definitionMaxBytes}`;
  }

  scan<Value>(folder: string, role: string, scan: (watch: Watch) => Value): Value {
    const input = `${this.conditions} ${role}`;
    const known = this.entries[folder];
    if (
      known?.input === input &&
      known.paths.every((path, index) => stampOf(path[0] === "/" ? path : `${folder}/${path}`) === known.stamps[index])
    ) {
      return known.value as Value;
    }
    const stamps = new Map<string, number>();
    const watch: Watch = (path) => {
      const stamp = stamps.get(path) ?? stampOf(path, Date.now() - SETTLE_MS);
      // One folder's stamp stands for everything that is missing from it.
      if (stamp === MISSING) watch(dirname(path));
      else stamps.set(path, stamp);
      return stamp !== MISSING;
    };
    const value = scan(watch);
    const paths = [...stamps.keys()].map((path) =>
      path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : path,
    );
    this.entries[folder] = { input, paths, stamps: [...stamps.values()], value };
    this.changed = true;
    return value;
  }

  save(): void {
    if (!this.changed) return;
    const kept = Object.entries(this.entries).filter(([folder]) => existsSync(folder));
    try {
      writeAtomic(this.path, JSON.stringify(Object.fromEntries(kept)));
    } catch {
      // A home that cannot be written only costs the next run a scan.
    }
  }
}

function readEntries(path: string): Record<string, Entry> {
  try {
    return { ...JSON.parse(readFileSync(path, "utf8")) };
  } catch {
    return {};
  }
}

/** Any write or rename moves the change time, which unlike the modification time cannot be set back. */
function stampOf(path: string, settledBefore: number = Infinity): number {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return MISSING;
    return stats.ctimeMs > settledBefore ? UNSETTLED : stats.ctimeMs + stats.size + (stats.ino % 1e9);
  } catch {
    return MISSING;
  }
}
