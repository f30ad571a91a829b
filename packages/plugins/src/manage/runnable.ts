import { readdirSync } from "node:fs";
import { type Config, isJsonObject, statIfPresent } from "@rein/settings";
import { INLINE_SHELL } from "@rein/settings/trust/file-items";
import { describeItem, type GatedItem, gatedItem } from "@rein/settings/trust/items";
import { commandLine, hookItems } from "@rein/settings/trust/settings-items";
import { list, readDefinition } from "../fields.ts";
import type { PluginContents } from "../scan-plugin.ts";
import { dependencyCommand } from "./fetch.ts";

/** One line for each thing in a plugin that can run code or approve a tool, safe to print. */
export function describeRunnable(config: Config, root: string, contents: PluginContents): string[] {
  const item = (kind: string, value: unknown): GatedItem => gatedItem(kind, root, value);
  const servers = (kind: string, all: object): GatedItem[] =>
    Object.entries(all).map(([name, server]) => item(`${kind} ${name}`, commandLine(server)));
  const { bin } = contents;
  const programs = bin && statIfPresent(bin)?.isDirectory() ? readdirSync(bin) : [];
  const dependencies = dependencyCommand(root);
  return [
    ...contents.hooks.flatMap(({ hooks }) => hookItems(hooks, root)),
    ...servers("MCP server", contents.mcpServers),
    ...servers("language server", contents.languageServers),
    ...programs.map((name) => item("program on the PATH", name)),
    ...contents.skills.flatMap(({ name, path }) => {
      const { data, body } = readDefinition(config, path);
      const allowed = list(data["allowed-tools"]);
      return [
        ...(isJsonObject(data.hooks)
          ? hookItems(data.hooks, root).map((hook) => ({ ...hook, kind: `/${name} ${hook.kind}` }))
          : []),
        ...(allowed?.length ? [item(`/${name} allows`, allowed.join(", "))] : []),
        ...[...body.matchAll(INLINE_SHELL)].map((match) => item(`/${name} runs`, (match[1] ?? match[3])?.trim())),
      ];
    }),
    ...(dependencies ? [item("at install", dependencies.join(" "))] : []),
  ].map(describeItem);
}
