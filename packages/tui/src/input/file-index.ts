import { readdirSync } from "node:fs";
import { resolve } from "node:path";
import { type Config, expandHome } from "@rein/settings";

const MAX_MATCHES = 50;

interface Listing {
  paths: string[];
  lowered: string[];
}

/** The project's files, for completing `@`. They are listed on first use, and again once the list is stale. */
export class FileIndex {
  private listing: Listing = { paths: [], lowered: [] };
  private listedAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly config: Config,
    private readonly onListed: () => void,
  ) {}

  /** Paths as they would be typed. A directory ends in a slash. */
  search(query: string): string[] {
    if (Date.now() - this.listedAt > this.config.limits.fileIndexTtlMs) {
      this.listedAt = Number.POSITIVE_INFINITY;
      // Without the list, a directory at a time is still offered.
      void this.list().catch(() => {});
    }
    const nearby = this.inDirectory(query);
    const browsing = query === "" || /^(\/|~\/|\.\.?\/)/.test(query) || (query.endsWith("/") && nearby.length > 0);
    return [...new Set([...nearby, ...(browsing ? [] : bestMatches(this.listing, query))])].slice(0, MAX_MATCHES);
  }

  private inDirectory(query: string): string[] {
    const typed = query.slice(0, query.lastIndexOf("/") + 1);
    const start = query.slice(typed.length);
    try {
      return readdirSync(resolve(this.config.cwd, expandHome(typed, this.config.paths.home)), { withFileTypes: true })
        .filter(({ name }) => name.startsWith(start) && (start !== "" || !name.startsWith(".")))
        .map((entry) => `${typed}${entry.name}${entry.isDirectory() ? "/" : ""}`)
        .sort();
    } catch {
      return [];
    }
  }

  private async list(): Promise<void> {
    const { cwd, env, settings } = this.config;
    const { searchProgramPath } = await import("@rein/search/programs");
    const ignoring = settings.respectGitignore === false ? ["--no-ignore"] : [];
    const command = [
      searchProgramPath("rg"),
      "--no-config",
      "--files",
      "--null",
      "--hidden",
      "-g",
      "!.git",
      ...ignoring,
    ];
    const text = await new Response(Bun.spawn(command, { cwd, env, stderr: "ignore" }).stdout).text();
    this.listing = { paths: text.split("\0"), lowered: text.toLowerCase().split("\0") };
    this.listedAt = Date.now();
    this.onListed();
  }
}

/** A name that starts with the query, then one that holds it, then a path that does, then one with its letters. */
function bestMatches({ paths, lowered }: Listing, query: string): string[] {
  const wanted = query.toLowerCase();
  const best: { path: string; score: number }[] = [];
  let worst = Number.POSITIVE_INFINITY;
  for (let index = 0; index < lowered.length; index++) {
    const path = lowered[index] ?? "";
    const at = path.lastIndexOf(wanted);
    if (at < 0 && (worst < 3000 || !holdsLetters(path, wanted))) continue;
    const nameAt = path.lastIndexOf("/") + 1;
    const score = (at < 0 ? 3000 : at === nameAt ? 0 : at > nameAt ? 1000 : 2000) + Math.min(path.length, 999);
    if (score >= worst) continue;
    best.splice(best.findLastIndex((other) => other.score <= score) + 1, 0, { path: paths[index] ?? "", score });
    if (best.length > MAX_MATCHES) worst = best.pop()?.score ?? worst;
  }
  return best.map(({ path }) => path);
}

function holdsLetters(text: string, letters: string): boolean {
  let from = 0;
  for (let index = 0; index < letters.length; index++) {
    from = text.indexOf(letters.charAt(index), from) + 1;
    if (from === 0) return false;
  }
  return true;
}
