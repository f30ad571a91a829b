import {
  type AgentDefinition,
  lazy,
  type Session,
  type Tool,
  type ToolContext,
  ToolError,
  UserError,
} from "@rein/core";
import type { Command, Feature } from "../feature.ts";
import type { Runtime } from "../runtime.ts";
import { agentTool, type Delegation, type Finished, type Launched } from "../subagents/agent-tool.ts";
import { BUILT_IN_AGENTS, FORK, GENERAL_PURPOSE } from "../subagents/built-in.ts";
import { describeRoster } from "../subagents/roster.ts";
import { mayUse, permittedTypes } from "../subagents/tool-access.ts";
import { availableTools } from "../toolbox.ts";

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
  let running = 0;

  function definitions(): AgentDefinition[] {
    return [...new Map([...BUILT_IN_AGENTS, ...extensions.agents()].map((one) => [one.name, one])).values()];
  }

  /** A plugin's agent also answers to its bare name, if that is unique. */
  function find(type: string, among: AgentDefinition[]): AgentDefinition | undefined {
    const close = among.filter(({ name }) => name.endsWith(`:${type}`) || name.toLowerCase() === type.toLowerCase());
    return among.find(({ name }) => name === type) ?? (close.length === 1 ? close[0] : undefined);
  }

  const main = lazy((): AgentDefinition | undefined => {
    const type = options.agent ?? config.settings.agent;
    const definition = type ? find(type, definitions()) : undefined;
    if (type && !definition) throw new UserError(`There is no agent named "${type}". \`rein doctor\` lists them.`);
    return definition;
  });

  function definitionOf(session?: Session): AgentDefinition | undefined {
    return session?.subagent?.definition ?? main();
  }

  function startable(session: Session): AgentDefinition[] {
    const permitted = permittedTypes(definitionOf(session));
    return definitions().filter(({ name }) => !permitted || permitted.includes(name));
  }

  async function delegate(task: Delegation, context: ToolContext): Promise<Finished | Launched> {
    const { runSubagent } = await import("../subagents/subagent.ts");
    const type = task.subagent_type ?? GENERAL_PURPOSE.name;
    const types = startable(context.session);
    const definition = type === FORK.name ? FORK : find(type, types);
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
    if (!availableTools(runtime, session).some(({ name }) => name === "Agent")) return;
    const text = describeRoster(startable(session), config.limits.agentRosterMaxChars);
    session.remind({ kind: "agents", key: "agents", role: "system", text });
  }

  return {
    definitions,
    definitionOf,
    delegate,
    allows: (tool, session) => mayUse(tool.name, session, main(), config.limits.maxSubagentDepth),
    tools: () => tools,
    commands: () => [list],
    beforePrompt: (_prompt, session) => announce(session),
    afterCompaction: announce,
  };
}
