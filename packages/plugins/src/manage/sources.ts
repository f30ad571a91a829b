import { existsSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { UserError } from "@rein/core";
import { type Config, expandHome, isJsonObject, parseJson, realPath, statIfPresent } from "@rein/settings";
import * as z from "zod";
import { resolveInside } from "./copy-tree.ts";
import { fetchGit, fetchNpm, fetchText, GITHUB_REPOSITORY, repositoryUrl, withoutCredentials } from "./fetch.ts";

const place = { ref: z.string().optional(), sha: z.string().optional(), path: z.string().optional() };
const github = z.object({ source: z.literal("github"), repo: z.string().regex(GITHUB_REPOSITORY), ...place });
const npm = z.object({
  source: z.literal("npm"),
  package: z.string(),
  version: z.string().optional(),
  registry: z.string().optional(),
});

const pluginSourceSchema = z.discriminatedUnion("source", [
  github,
  npm,
  z.object({ source: z.enum(["url", "git", "git-subdir"]), url: z.string(), ...place }),
]);

const marketplaceSourceSchema = z.discriminatedUnion("source", [
  github,
  npm,
  z.object({ source: z.literal("git"), url: z.string(), ...place }),
  z.object({ source: z.enum(["directory", "file"]), path: z.string() }),
  z.object({ source: z.literal("url"), url: z.string(), headers: z.record(z.string(), z.string()).optional() }),
  z.looseObject({ source: z.literal("settings") }),
]);

export type MarketplaceSource = z.output<typeof marketplaceSourceSchema>;
export type PluginSource = z.output<typeof pluginSourceSchema>;

export interface Fetched {
  /** The plugin's folder, and the repository or marketplace that its links may reach into. */
  root: string;
  outer: string;
  commit?: string;
}

export function readMarketplaceSource(written: unknown, name: string): MarketplaceSource {
  return parseJson(JSON.stringify(written ?? {}), `The source of the marketplace ${name}`, marketplaceSourceSchema);
}

export function readPluginSource(written: unknown, name: string): PluginSource {
  if (isJsonObject(written) && (written.source === "archive" || written.source === "command")) {
    throw new UserError(
      `rein cannot install from ${name}'s "${written.source}" source. Fetch it yourself, and use --plugin-dir.`,
    );
  }
  return parseJson(JSON.stringify(written ?? {}), `The source of the plugin ${name}`, pluginSourceSchema);
}

/** What someone types after `marketplace add`. */
export function parseMarketplaceArgument({ cwd, paths }: Config, written: string): MarketplaceSource {
  const path = resolve(cwd, expandHome(written, paths.home));
  const stats = statIfPresent(path);
  const isBareRepository = ["HEAD", "objects"].every((name) => existsSync(join(path, name)));
  if (isBareRepository) return { source: "git", url: realPath(path) };
  if (stats) return { source: stats.isDirectory() ? "directory" : "file", path: realPath(path) };
  const [, repo = "", tag] = /^([^@#]+)(?:[@#](.+))?$/.exec(written) ?? [];
  if (GITHUB_REPOSITORY.test(repo)) return { source: "github", repo, ref: tag };
  const [url = "", ref] = written.split("#");
  const isGit =
    /\.git\/?$|^(ssh|git|file):|^[\w.-]+@[\w.-]+:|\/_git\/|^https:\/\/(github|gitlab)\.com\/(?!.*\.json$)/.test(url);
  if (isGit) return { source: "git", url, ref };
  if (/^https?:\/\//.test(written)) return { source: "url", url: written };
  throw new UserError(
    `${written} does not exist. Give a folder, owner/repo, a git address or the URL of a marketplace.json.`,
  );
}

export function describeSource(source: unknown): string {
  if (!isJsonObject(source)) return "unknown";
  const address = source.repo ?? source.url ?? source.package ?? source.path ?? source.source;
  return withoutCredentials(`${address}${source.ref ? `#${source.ref}` : ""}`);
}

export async function fetchPlugin(config: Config, source: PluginSource, directory: string): Promise<Fetched> {
  if (source.source === "npm") {
    const root = resolveInside(directory, await fetchNpm(config, source, directory));
    return { root, outer: root };
  }
  const url = repositoryUrl(source.source === "github" ? source.repo : source.url);
  const commit = await fetchGit(config, { ...source, url }, directory);
  return { root: resolveInside(directory, source.path ?? "."), outer: directory, commit };
}

/** Gives the marketplace's folder or file: beneath `directory`, or where it lies if it is local. */
export async function fetchMarketplace(config: Config, source: MarketplaceSource, directory: string): Promise<string> {
  switch (source.source) {
    case "directory":
    case "file":
      return resolve(config.cwd, expandHome(source.path, config.paths.home));
    case "url":
    case "settings": {
      const path = join(directory, "marketplace.json");
      writeFileSync(
        path,
        source.source === "url" ? await fetchText(config, source.url, source.headers) : JSON.stringify(source),
      );
      return path;
    }
    default:
      return (await fetchPlugin(config, source, directory)).root;
  }
}

/** The folder that a marketplace's relative sources start from. */
export function marketplaceRoot(location: string): string {
  return realPath(location.endsWith(".json") ? dirname(location).replace(/\/\.claude-plugin$/, "") : location);
}
