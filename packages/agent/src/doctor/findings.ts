import { textTokens } from "@rein/compaction/estimate";
import { isMcpName, mcpToolPrefix, oneLine, type Session, type Tool } from "@rein/core";
import { nameOf } from "@rein/hooks/handler";
import { listInstalled } from "@rein/plugins/manage/inventory";
import { recallMemory } from "@rein/prompt/memory";
import { chooseOutputStyle, listOutputStyles } from "@rein/prompt/output-styles";
import { memoryDirectory } from "@rein/settings";
import type { Runtime } from "../runtime.ts";
import { describeTool, listedTools } from "../toolbox.ts";

export interface Finding {
  name: string;
  detail?: string;
  /** What it adds to every request, as an estimate. */
  tokens?: number;
}

const HOOK_CHARS = 60;

/** What a conversation here starts with, by kind. */
export async function findings(runtime: Runtime, session: Session): Promise<Record<string, Finding[]>> {
  const { config, extensions } = runtime;
  const offered = listedTools(runtime, session);
  const listed = (name: string, description: string): number => textTokens(`- ${name}: ${description}`);
  const skills = extensions.skills.map(({ name, path, description, userOnly }) => ({
    name,
    detail: path,
    tokens: userOnly ? 0 : listed(name, description),
  }));
  const agents = runtime.subagents.definitions().map(({ name, source, description }) => ({
    name,
    detail: source,
    tokens: listed(name, description),
  }));
  const disabled = listInstalled(config, () => {}).filter(({ enabled }) => !enabled);

  return {
    Prompt: [
      { name: "System prompt", tokens: textTokens(runtime.prompt.systemPrompt(session)) },
      { name: "Built-in tools", tokens: toolTokens(offered.filter(({ name }) => !isMcpName(name))) },
    ],
    Settings: config.layers.map(({ path, source }) => ({ name: path, detail: source })),
    Instructions: [...(await instructions(runtime, session)), ...memory(runtime)],
    "Output styles": outputStyles(runtime),
    Hooks: runtime.hooks.registry.list().map((hook) => ({
      name: `${hook.event}: ${oneLine(nameOf(hook), HOOK_CHARS)}`,
      detail: hook.source,
    })),
    Plugins: [
      ...extensions.plugins.map(({ name, root }) => {
        const own = [...skills, ...agents].filter((one) => one.name.startsWith(`${name}:`));
        return { name, detail: root, tokens: own.reduce((sum, { tokens }) => sum + tokens, 0) };
      }),
      ...disabled.map(({ id }) => ({ name: id, detail: "disabled" })),
    ],
    "Skills and commands": skills,
    Agents: agents,
    "MCP servers": servers(runtime, session, offered),
    "Language servers": extensions.languageServers.map(({ name, plugin }) => ({ name, detail: plugin.name })),
    "Added to the shell's PATH": extensions.binDirectories.map((name) => ({ name })),
  };
}

function toolTokens(tools: Tool[]): number {
  return textTokens(tools.map((tool) => JSON.stringify(describeTool(tool))).join());
}

async function instructions({ prompt }: Runtime, session: Session): Promise<Finding[]> {
  return (await prompt.instructionFiles(session)).map(({ path, scope, text, condition }) =>
    condition
      ? { name: path, detail: `${scope}; ${textTokens(text)} tokens, once ${condition.globs.join(" or ")} is read` }
      : { name: path, detail: scope, tokens: textTokens(text) },
  );
}

function memory({ config }: Runtime): Finding[] {
  const directory = memoryDirectory(config);
  const warn = (text: string): void => void config.warnings.push(text);
  const notes = directory && recallMemory(config, { directory, canWrite: true, warn });
  return notes ? [{ name: directory, detail: "memory", tokens: textTokens(notes.text) }] : [];
}

/** The one in use is counted in the system prompt. */
function outputStyles({ config, extensions }: Runtime): Finding[] {
  const chosen = chooseOutputStyle(config, extensions.outputStyles, () => {});
  return listOutputStyles(config, extensions.outputStyles, () => {}).flatMap(({ name, path }) =>
    name === chosen?.name ? { name, detail: `${path ?? "built-in"}; in use` } : path ? { name, detail: path } : [],
  );
}

function servers(runtime: Runtime, session: Session, offered: Tool[]): Finding[] {
  const hub = runtime.mcp.hub();
  const notices = hub.offers.notices(session);
  return hub.servers.map((server) => {
    const { name, entry, status, tools } = server;
    const direct = offered.filter((tool) => tool.name.startsWith(mcpToolPrefix(name)));
    const state = status === "connected" ? `${direct.length} of ${tools.length} tools in requests` : status;
    return {
      name,
      detail: `${entry.scope}, from ${entry.source}; ${state}`,
      tokens: toolTokens(direct) + textTokens(notices.get(server) ?? ""),
    };
  });
}
