import { existsSync } from "node:fs";
import { join } from "node:path";
import { abortable, formatCount, type Session } from "@rein/core";
import { readHooks } from "@rein/hooks/read-hooks";
import { credentialStatus } from "@rein/providers/credentials";
import { describeItem } from "@rein/settings";
import { settingsSchema } from "@rein/settings/schema/index";
import { isIntact } from "@rein/settings/seal";
import { readDeclarations } from "@rein/tools/diagnostics/declaration";
import type { Runtime } from "../runtime.ts";
import { extensionCommands } from "../skills/commands.ts";
import { type Finding, findings } from "./findings.ts";
import { unknownKeys } from "./unknown-keys.ts";

export interface Examination {
  found: Record<string, Finding[]>;
  /** Read, and of no effect in rein. */
  ignored: string[];
  problems: string[];
}

/** What Claude Code reads in a `.claude` folder, and rein does not. */
const UNSUPPORTED_FILES = ["keybindings.json", "themes", "workflows", "agent-memory", "agent-memory-local"];

/**
 * Everything that a conversation here would start with. It runs no hook. It connects to the MCP servers, unless
 * settings files were left out for the faults in `broken`: one of them may forbid a server.
 */
export async function examine(
  runtime: Runtime,
  session: Session,
  signal: AbortSignal,
  broken: string[] = [],
): Promise<Examination> {
  const { config, options, extensions } = runtime;
  const { servers } = runtime.mcp.hub();
  if (broken.length === 0) await abortable(runtime.mcp.ready(), signal);
  const intact = await isIntact(process.execPath);
  const credentials = credentialStatus(config, { model: session.model.id, profile: options.profile });
  const rein = [
    { name: process.execPath, detail: intact ? "as it was built" : "altered" },
    { name: session.model.id, detail: `${credentials.provider}; credentials: ${credentials.source}` },
  ];
  const found = { rein, ...(await findings(runtime, session)) };

  const agentHooks = extensions.agents().map(({ source, hooks = {} }) => readHooks({ label: source, hooks }));
  const hooks = [...extensions.hooks.map(readHooks), ...agentHooks];
  const problems = new Set([
    ...broken,
    ...config.trust.pending.map((item) => `${item.file}: ${describeItem(item)}. Run \`rein trust\` to review it.`),
    ...(intact ? [] : [`${process.execPath} was altered after the build. Download or build it again.`]),
    ...(credentials.configured
      ? []
      : [`There are no credentials for ${credentials.provider}. Run \`rein auth login\`.`]),
    ...missingPrograms(runtime),
    ...extensions.problems.flatMap(({ type, message }) => (type === "error" ? message : [])),
    ...hooks.flatMap(({ errors }) => errors),
    ...servers.flatMap((server) => (server.error && server.status !== "disabled" ? server.describeFailure() : [])),
  ]);
  const ignored = new Set([
    ...unusedConfiguration(runtime),
    ...hiddenCommands(runtime),
    ...extensions.problems.map(({ message }) => message),
    ...hooks.flatMap(({ warnings }) => warnings),
    ...servers.flatMap((server) => (server.status === "disabled" ? server.describeFailure() : [])),
    ...servers.flatMap(({ name, warnings }) => [...warnings].map((text) => `MCP server ${name}: ${text}`)),
    ...config.warnings.splice(0),
  ]);
  return { found, ignored: [...ignored.difference(problems)], problems: [...problems] };
}

function missingPrograms({ config, extensions, sandbox }: Runtime): string[] {
  const problems: string[] = [];
  const declared = readDeclarations(extensions.languageServers, (text) => problems.push(text));
  const needs = [
    { command: "git", user: "rein" },
    ...(sandbox.enabled ? ["bwrap", "socat"] : []).map((command) => ({ command, user: "the sandbox" })),
    ...declared.map(({ command, name }) => ({ command, user: `the language server ${name}` })),
  ];
  for (const { command, user } of needs) {
    if (!Bun.which(command, { PATH: config.env.PATH ?? "", cwd: config.cwd }))
      problems.push(`${command} is not on the PATH, and ${user} needs it. Install it.`);
  }
  return problems;
}

function unusedConfiguration({ config, hooks }: Runtime): string[] {
  const running = new Set(hooks.registry.list().map(({ source }) => source));
  const { disableAllHooks, allowManagedHooksOnly, strictPluginOnlyCustomization } = config.settings;
  const locks = Object.entries({ disableAllHooks, allowManagedHooksOnly, strictPluginOnlyCustomization });
  const lock = locks.find(([, value]) => value)?.[0];
  const folders = new Set([config.paths.claudeDir, join(config.projectRoot, ".claude")]);
  return [
    ...config.layers.flatMap(({ path, values }) => {
      const keys = unknownKeys(values, settingsSchema).filter((key) => key !== "$schema");
      return [
        ...(keys.length > 0 ? [`${path}: rein does not use ${keys.join(", ")}.`] : []),
        ...(lock && values.hooks && !running.has(path) ? [`${path}: its hooks do not run, as ${lock} is set.`] : []),
      ];
    }),
    ...[...folders]
      .flatMap((folder) => UNSUPPORTED_FILES.map((name) => join(folder, name)))
      .flatMap((path) => (existsSync(path) ? `${path}: rein does not read it.` : [])),
  ];
}

function hiddenCommands(runtime: Runtime): string[] {
  const { extensions, features, options } = runtime;
  const others = features.flatMap((feature) => (feature === extensions ? [] : (feature.commands?.() ?? [])));
  const builtIn = [...others, ...extensionCommands(runtime)].map(({ name }) => name);
  const taken = new Set([...builtIn, ...(options.screenCommands ?? [])]);
  return extensions.skills
    .filter(({ name, modelOnly }) => !modelOnly && taken.has(name))
    .map(({ name, path }) => `${path}: /${name} runs the built-in command. Give yours another name.`);
}

export function describeExamination({ found, ignored, problems }: Examination): string {
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? [[title, ...lines.map((line) => `  ${line}`)].join("\n")] : [];
  const row = ({ name, detail, tokens }: Finding): string =>
    `${(tokens === undefined ? "" : formatCount(tokens)).padStart(6)}  ${name}${detail ? ` (${detail})` : ""}`;
  return [
    "The numbers are the tokens that each adds to every request, estimated before listings are cut to their budgets.",
    ...Object.entries(found).flatMap(([title, findings]) => section(title, findings.map(row))),
    ...section("Not used", ignored),
    ...section("Problems", problems),
    ...(problems.length === 0 ? ["No problems found."] : []),
  ].join("\n\n");
}
