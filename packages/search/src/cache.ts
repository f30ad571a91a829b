// `exec -a rg rein` has a few milliseconds to spend, so this file reads REIN_HOME itself and not through the settings.
import { DIGEST, EMBEDDED, type SearchProgram } from "./embedded.ts";
import { stat } from "./libc.ts";

export interface CacheEntry {
  /** rein's state directory. */
  home: string;
  path: string;
  /** Whether the file is there, whole and ours. */
  intact: boolean;
}

/** Where the program belongs in the user's cache. Undefined without a home. */
export function cacheEntry(name: SearchProgram): CacheEntry | undefined {
  const { REIN_HOME, HOME } = process.env;
  const home = REIN_HOME || (HOME && `${HOME}/.rein`);
  // A relative path would run whatever the current project keeps there.
  if (!home?.startsWith("/")) return undefined;
  const path = `${home}/cache/search-${DIGEST}/${name}`;
  const file = stat(path);
  return { home, path, intact: file?.size === Bun.file(EMBEDDED[name]).size && file.uid === process.geteuid?.() };
}
