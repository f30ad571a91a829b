import { basename } from "node:path";
import type { ClaudeProjectState } from "../claude-state.ts";
import type { Layer, Site } from "../layers.ts";
import type { GatedItem } from "./items.ts";

/** What Claude Code keeps about this project, under any of its paths. */
export function claudeProjects({ cwd, projectRoot, mainRoot, claudeState }: Site): ClaudeProjectState[] {
  return [...new Set([cwd, projectRoot, mainRoot])].flatMap((path) => claudeState().projects[path] ?? []);
}

/** The name of the server, if the item is one of a `.mcp.json`. */
export function serverNameOf({ kind, file }: GatedItem): string | undefined {
  return basename(file) === ".mcp.json" ? /^MCP server (.*)$/s.exec(kind)?.[1] : undefined;
}

/** Claude Code asks about each server of a `.mcp.json` apart from the folder. This is the answer that it has. */
export function serverChoice(site: Site, layers: readonly Layer[], name: string): "approved" | "rejected" | undefined {
  const settings = layers.map(({ values }) => values);
  const isIn = (key: "enabledMcpjsonServers" | "disabledMcpjsonServers"): boolean =>
    [...settings, ...claudeProjects(site)].flatMap((source): unknown => source[key]).includes(name);
  if (isIn("disabledMcpjsonServers")) return "rejected";
  const all = settings.flatMap((values) => values.enableAllProjectMcpServers ?? []).at(-1);
  return all || isIn("enabledMcpjsonServers") ? "approved" : undefined;
}
