import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { type HookSource, messageOf, UserError } from "@rein/core";
import { type Config, isJsonObject, parseJson, realPath } from "@rein/settings";
import { manifestSchema } from "../manifest.ts";
import { scanPlugin } from "../scan-plugin.ts";
import { marketplaceFile } from "../state.ts";
import type { Problem } from "../types.ts";
import { describePlugin, expandHooks } from "../variables.ts";
import { locateEntry } from "./install.ts";
import { readListing } from "./marketplaces.ts";
import { marketplaceRoot, readPluginSource } from "./sources.ts";

export type HookChecker = (source: HookSource) => { errors: string[]; warnings: string[] };

/** What is wrong in a plugin, or in a marketplace and the plugins that it holds. Nothing is fetched or run. */
export function validate(config: Config, written: string, checkHooks: HookChecker): Problem[] {
  const path = realPath(resolve(config.cwd, written)).replace(/\/\.claude-plugin(\/plugin\.json)?$/, "");
  if (!existsSync(path)) throw new UserError(`${path} does not exist. Give a plugin's or a marketplace's folder.`);
  const problems: Problem[] = [];
  const error = (message: string): void => void problems.push({ type: "error", message });
  const attempt = (step: () => void): void => {
    try {
      step();
    } catch (thrown) {
      error(messageOf(thrown));
    }
  };

  function checkPlugin(root: string, entry?: unknown): void {
    const contents = scanPlugin(config, root, { watch: existsSync, entry });
    const { skills, agents, hooks, outputStyles, mcpServers, languageServers, bin } = contents;
    const plugin = describePlugin(config, contents.name, root, contents);
    problems.push(...contents.problems);
    for (const source of hooks) {
      const { errors, warnings } = checkHooks(expandHooks(source, plugin, error));
      errors.forEach(error);
      for (const message of warnings) problems.push({ type: "unsupported", message });
    }
    const servers = Object.entries({ ...mcpServers, ...languageServers });
    for (const [name, server] of servers) {
      if (isJsonObject(server) && (server.command || (server.url && server.type))) continue;
      error(`${root}: the server ${name} needs a "command", or a "url" and a "type". Add them.`);
    }
    if (bin || [skills, agents, hooks, outputStyles, servers].some((parts) => parts.length > 0)) return;
    const message = `${root} has no skill, command, agent, hook or server. They belong beside .claude-plugin, not in it.`;
    problems.push({ type: contents.configFiles.length > 0 ? "warning" : "error", message });
  }

  function checkMarketplace(): void {
    const listing = readListing(path);
    const names = new Set<string>();
    for (const [index, entry] of listing.plugins.entries()) {
      attempt(() => {
        const label = `${marketplaceFile(path)}, entry ${index + 1}`;
        const { name, source } = parseJson(JSON.stringify(entry), label, manifestSchema);
        if (names.has(name)) error(`${label}: an earlier entry is also named ${name}. Rename one.`);
        names.add(name);
        if (typeof source === "string") checkPlugin(locateEntry(marketplaceRoot(path), listing, source), entry);
        else readPluginSource(source, name);
      });
    }
  }

  attempt(existsSync(marketplaceFile(path)) ? checkMarketplace : () => checkPlugin(path));
  return problems;
}
