import { textTokens } from "@rein/compaction/estimate";
import { abortable, oneLine, type Session, type Tool } from "@rein/core";
import { nameOf } from "@rein/hooks/handler";
import { credentialStatus } from "@rein/providers/credentials";
import { settingsSchema } from "@rein/settings/schema/index";
import { isIntact } from "@rein/settings/seal";
import type { Runtime } from "../runtime.ts";
import { availableTools, describeTool } from "../toolbox.ts";
import { unknownKeys } from "./unknown-keys.ts";

export interface Finding {
  name: string;
  detail?: string;
  /** What it adds to every request, as an estimate. */
  tokens?: number;
}

export interface Examination {
  found: Record<string, Finding[]>;
  /** Read, and of no effect in rein. */
  ignored: string[];
  problems: string[];
}

/** Everything that a conversation here would start with. Connects to the MCP servers, and runs no hook. */
export async function examine(runtime: Runtime, session: Session, signal: AbortSignal): Promise<Examination> {
  const { config, options, extensions, mcp } = runtime;
  await abortable(mcp.ready(), signal);
  const intact = await isIntact(process.execPath);
  const credentials = credentialStatus(config, { model: session.model.id, profile: options.profile });
  const offered = availableTools(runtime, session).filter((tool) => !tool.deferred);
  const toolTokens = (tools: Tool[]): number => textTokens(JSON.stringify(tools.map(describeTool)).slice(2));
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
  const servers = mcp.status();
  const found: Examination["found"] = {
    rein: [
      { name: process.execPath, detail: intact ? "as it was built" : "altered" },
      { name: session.model.id, detail: `${credentials.provider}; credentials: ${credentials.source}` },
      { name: "System prompt", tokens: textTokens(runtime.prompt.systemPrompt(session)) },
      { name: "Built-in tools", tokens: toolTokens(offered.filter(({ name }) => !name.startsWith("mcp__"))) },
    ],
    Settings: config.layers.map(({ path, source }) => ({ name: path, detail: source })),
    Instructions: (await runtime.prompt.instructionFiles(session)).map(({ path, scope, text }) => ({
      name: path,
      detail: scope,
      tokens: textTokens(text),
    })),
    Hooks: runtime.hooks.registry.list().map((hook) => ({
      name: `${hook.event}: ${oneLine(nameOf(hook), 60)}`,
      detail: hook.source,
    })),
    Plugins: extensions.plugins.map(({ name, root }) => ({
      name,
      detail: root,
      tokens: [...skills, ...agents].reduce((sum, one) => sum + (one.name.startsWith(`${name}:`) ? one.tokens : 0), 0),
    })),
    "Skills and commands": skills,
    Agents: agents,
    "MCP servers": servers.map(({ name, scope, status, tools = [] }) => {
      const prefix = `mcp__${name.replace(/[^\w-]/g, "_")}__`;
      const direct = offered.filter((tool) => tool.name.startsWith(prefix));
      return {
        name,
        detail: `${scope}; ${status}; ${direct.length} of ${tools.length} tools loaded`,
        tokens: toolTokens(direct),
      };
    }),
    "Language servers": extensions.languageServers.map(({ name, plugin }) => ({ name, detail: plugin.name })),
  };

  const ofType = (type: string): string[] =>
    extensions.problems.flatMap((one) => (one.type === type ? [one.message] : []));
  const ignored = [
    ...config.layers.flatMap(({ path, values }) => {
      const keys = unknownKeys(values, settingsSchema).filter((key) => key !== "$schema");
      return keys.length > 0 ? [`${path}: rein does not use ${keys.join(", ")}.`] : [];
    }),
    ...ofType("unsupported"),
    ...ofType("warning"),
  ];
  const needs = runtime.sandbox.enabled ? ["git", "bwrap", "socat"] : ["git"];
  const problems = [
    ...(intact ? [] : [`${process.execPath} was altered after the build. Download or build it again.`]),
    ...(credentials.configured
      ? []
      : [`There are no credentials for ${credentials.provider}. Run \`rein auth login\`.`]),
    ...needs.flatMap((name) =>
      Bun.which(name, { PATH: config.env.PATH ?? "" }) ? [] : [`${name} is not on the PATH. Install it.`],
    ),
    ...ofType("error"),
    ...servers.flatMap(({ name, error }) => (error ? [`MCP server ${name}: ${error}`] : [])),
  ];
  const notes = config.warnings.splice(0).filter((warning) => !problems.includes(warning));
  return { found, ignored: [...new Set([...ignored, ...notes])], problems };
}

export function describeExamination({ found, ignored, problems }: Examination): string {
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? [[title, ...lines.map((line) => `  ${line}`)].join("\n")] : [];
  const row = ({ name, detail, tokens }: Finding): string =>
    `${(tokens?.toLocaleString("en") ?? "").padStart(6)}  ${name}${detail ? ` (${detail})` : ""}`;
  return [
    "The numbers are the tokens that each adds to every request, estimated before listings are cut to their budgets.",
    ...Object.entries(found).flatMap(([title, findings]) => section(title, findings.map(row))),
    ...section("Not used", ignored),
    ...section("Problems", problems),
    ...(problems.length === 0 ? ["No problems found."] : []),
  ].join("\n\n");
}
