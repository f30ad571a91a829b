import { join } from "node:path";
import { messageOf, parseShallowJson } from "@rein/core";
import { type Frontmatter, parseFrontmatter } from "../frontmatter.ts";
import { InstructionReader } from "../instructions/reader.ts";
import { isJsonObject } from "../json.ts";
import { holdsUserFolder, type Site } from "../layers.ts";
import { directoriesBetween } from "../paths.ts";
import { type Boundary, findMarkdown } from "../walk.ts";
import { type GatedItem, gatedItem } from "./items.ts";
import { commandLine, hookItems, staysWithProvider } from "./settings-items.ts";

const SKILL_FOLDERS = [".claude/skills", ".agents/skills"];
const DEFINITION_FOLDERS = [".claude/commands", ".claude/agents", ".claude/output-styles"];
const PLUGIN_FILES = [".claude-plugin/plugin.json", "hooks/hooks.json", ".mcp.json", ".lsp.json"];
const MAY_HOLD_SHELL = /!`|[`~][ \t]*!/;
export const INLINE_SHELL =
  /(?<!\S)!`([^`]+)`|^[ \t]*(`{3,}|~{3,})[ \t]*![^\n]*\n([\s\S]*?)(?:^[ \t]*\2|$(?![\s\S]))/gm;

/** Everything that needs trust in a project's files, its settings aside. */
export function projectFileItems(site: Site): GatedItem[] {
  const items: GatedItem[] = [];
  const mayLeave = (item: GatedItem): boolean => {
    items.push(item);
    return false;
  };
  const boundary = { root: site.projectRoot, mayLeave };
  for (const directory of directoriesBetween(site.projectRoot, site.cwd)) {
    items.push(...serverFileItems(site, join(directory, ".mcp.json")));
    if (!holdsUserFolder(site, directory)) items.push(...folderItems(site, directory, boundary));
  }
  new InstructionReader(site, { mayLeave }).launchFiles("claude-md-and-agents-md");
  return items;
}

export function serverFileItems(site: Site, path: string): GatedItem[] {
  return inspect(site, path, (text) => {
    let content: unknown;
    try {
      content = parseShallowJson(text || "{}");
    } catch {
      // A broken file starts no server, and whoever loads it names the line.
      return [];
    }
    return serverItems(isJsonObject(content) && "mcpServers" in content ? content.mcpServers : content, path);
  });
}

function serverItems(servers: unknown, file: string): GatedItem[] {
  // An agent lists its servers, each either inline or as the name of one that is configured elsewhere.
  if (Array.isArray(servers)) return servers.flatMap((entry) => serverItems(entry, file));
  return Object.entries(isJsonObject(servers) ? servers : {}).map(([name, server]) => ({
    ...gatedItem(`MCP server ${name}`, file, commandLine(server)),
    pinned: JSON.stringify(server),
  }));
}

function folderItems(site: Site, directory: string, boundary: Boundary): GatedItem[] {
  const pluginItems: GatedItem[] = [];
  // What lies beside a SKILL.md supports that skill and is never loaded as a definition.
  const inSkillFolder = (folder: string, names: string[]): string[] => {
    if (!names.includes(".claude-plugin")) return names.includes("SKILL.md") ? ["SKILL.md"] : names;
    for (const path of PLUGIN_FILES.map((name) => join(folder, name))) {
      const text = site.texts.read(path);
      if (text !== undefined) pluginItems.push(gatedItem("plugin", path, text.replace(/\n\s*/g, " ")));
    }
    return names;
  };
  const files = [
    ...SKILL_FOLDERS.flatMap((folder) => findMarkdown(join(directory, folder), boundary, inSkillFolder)),
    ...DEFINITION_FOLDERS.flatMap((folder) => findMarkdown(join(directory, folder), boundary)),
  ];
  return [...pluginItems, ...files.flatMap((path) => definitionItems(site, path))];
}

/** What needs trust in one skill, command or agent. */
export function definitionItems(site: Site, path: string): GatedItem[] {
  return inspect(site, path, (text) => markdownItems(parseFrontmatter(text), path));
}

function markdownItems({ data, body }: Frontmatter, path: string): GatedItem[] {
  const widensMode = data.permissionMode && data.permissionMode !== "plan" && data.permissionMode !== "default";
  return [
    ...(data.hooks ? hookItems(data.hooks, path) : []),
    ...serverItems(data.mcpServers, path),
    ...(data["allowed-tools"] ? [gatedItem("allowed-tools", path, data["allowed-tools"])] : []),
    ...(widensMode ? [gatedItem("permissionMode", path, data.permissionMode)] : []),
    ...(staysWithProvider(data.model) ? [] : [gatedItem("model", path, data.model)]),
    ...[...(MAY_HOLD_SHELL.test(body) ? body.matchAll(INLINE_SHELL) : [])].map((match) =>
      gatedItem("inline shell", path, (match[1] ?? match[3])?.trim()),
    ),
  ];
}

/** A file that cannot be checked needs trust itself, or making it huge would be a way past the check. */
function inspect(site: Site, path: string, itemsIn: (text: string) => GatedItem[]): GatedItem[] {
  try {
    return itemsIn(site.texts.read(path) ?? "");
  } catch (error) {
    return [gatedItem("file that cannot be checked", path, messageOf(error))];
  }
}
