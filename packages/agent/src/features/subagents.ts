import { join, relative } from "node:path";
import {
  type AgentDefinition,
  type Session,
  type Tool,
  type ToolCall,
  type ToolContext,
  ToolError,
  UserError,
} from "@rein/core";
import { isInside, realPath } from "@rein/settings";
import { narrowerMode } from "../conversation.ts";
import type { Command, Feature } from "../feature.ts";
import type { Runtime } from "../runtime.ts";
import { agentTool, type Delegation, type Finished, type Launched } from "../subagents/agent-tool.ts";
import { BUILT_IN_AGENTS, FORK, GENERAL_PURPOSE } from "../subagents/built-in.ts";
import { describeRoster } from "../subagents/roster.ts";
import { mayUse, permittedTypes } from "../subagents/tool-access.ts";
import { toolNamed } from "../toolbox.ts";

export interface SubagentsFeature extends Feature {
  /** The built-in types, and those of files, plugins and flags, which may replace them. */
  definitions(): AgentDefinition[];
  /** What `session` runs as: a subagent's type, or for the main conversation that of `--agent`. */
  definitionOf(session?: Session): AgentDefinition | undefined;
  allows(tool: Tool, session: Session): boolean;
  /** What the Agent tool does, for a skill that runs as a subagent. */
  delegate(task: Delegation, context: ToolContext): Promise<Finished | Launched>;
}

export function subagentsFeature(runtime: Runtime): SubagentsFeature {
  const { config, options, extensions } = runtime;
  const tools = [agentTool((type) => find(type, definitions())?.name ?? type, delegate)];
  const prepared = new WeakSet<Session>();
  const main = mainDefinition();
  let running = 0;

  if (main?.hooks) runtime.hooks.add({ label: main.source, hooks: main.hooks });

  function definitions(): AgentDefinition[] {
    return [...new Map([...BUILT_IN_AGENTS, ...extensions.agents()].map((one) => [one.name, one])).values()];
  }

  /** A plugin's agent also answers to its bare name, if that is unique. */
  function find(type: string, among: AgentDefinition[]): AgentDefinition | undefined {
    const close = among.filter(({ name }) => name.endsWith(`:${type}`) || name.toLowerCase() === type.toLowerCase());
    return among.find(({ name }) => name === type) ?? (close.length === 1 ? close[0] : undefined);
  }

  function mainDefinition(): AgentDefinition | undefined {
    const type = options.agent ?? config.settings.agent;
    const definition = type ? find(type, definitions()) : undefined;
    if (type && !definition) throw new UserError(`There is no agent named "${type}". \`rein doctor\` lists them.`);
    return definition;
  }

  function definitionOf(session?: Session): AgentDefinition | undefined {
    return session?.subagent?.definition ?? main;
  }

  function startable(session: Session): AgentDefinition[] {
    if (session.subagent?.fork) return startable(session.subagent.parent);
    const all = [...definitions(), FORK];
    return permittedTypes(definitionOf(session))?.flatMap((type) => find(type, all) ?? []) ?? all;
  }

  async function delegate(task: Delegation, context: ToolContext): Promise<Finished | Launched> {
    const { runSubagent } = await import("../subagents/subagent.ts");
    const type = task.subagent_type ?? GENERAL_PURPOSE.name;
    const types = startable(context.session);
    const definition = find(type, types);
    if (!definition) {
      throw new ToolError(
        `There is no agent type "${type}". The types are: ${types.map(({ name }) => name).join(", ")}.`,
      );
    }
    if (running >= config.limits.maxConcurrentSubagents) {
      throw new ToolError(
        `${running} subagents are running, which is the limit. Wait for one, or do the work yourself.`,
      );
    }
    running++;
    return runSubagent(runtime, { ...task, definition, onEnd: () => running-- }, context);
  }

  const list: Command = {
    name: "agents",
    description: "List the agent types",
    run: () => ({
      text: definitions()
        .map(({ name, description, source }) => `${name} (${source})\n  ${description.split("\n", 1)[0]}`)
        .join("\n"),
    }),
  };

  function announce(session: Session): void {
    if (!toolNamed(runtime, session, "Agent")) return;
    const types = startable(session).filter((type) => type !== FORK);
    const text = describeRoster(types, config.limits.agentRosterMaxChars);
    session.remind({ kind: "agents", key: "agents", role: "system", text });
  }

  /** A subagent in a worktree is handed its parent's paths all the time, and must not write through them. */
  function keepInWorktree({ tool, input }: ToolCall, session: Session): void {
    if (!session.subagent || session.root === config.cwd) return;
    const access = tool.access(input, session);
    const path = access.kind === "edit" && realPath(access.path);
    if (!path || !isInside(path, config.projectRoot) || isInside(path, realPath(session.root))) return;
    const own = join(session.root, relative(config.projectRoot, path));
    throw new ToolError(`${path} is outside your worktree. Change ${own} instead.`);
  }

  return {
    definitions,
    definitionOf,
    delegate,
    allows: (tool, session) => mayUse(tool.name, session, main, config.limits.maxSubagentDepth),
    tools: () => tools,
    commands: () => [list],
    sessionStarted(session, source) {
      if (!main || session.subagent || source === "clear") return;
      session.effort ??= main.effort;
      if (main.permissionMode && !options.permissionMode)
        session.mode = narrowerMode(main.permissionMode, session.mode);
    },
    async beforePrompt({ content }, session, signal) {
      announce(session);
      // Counting tokens sends an empty prompt, and must not run a skill's commands.
      if (content.length === 0 || prepared.has(session)) return;
      prepared.add(session);
      for (const skill of definitionOf(session)?.skills ?? []) await extensions.preloadSkill(skill, session, signal);
    },
    beforeTool: keepInWorktree,
    afterCompaction: announce,
  };
}
