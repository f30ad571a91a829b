import {
  defuseTags,
  type Effort,
  lineage,
  type ModelInfo,
  perSession,
  type Session,
  type ToolCall,
  type ToolContext,
  ToolError,
  textOf,
  truncate,
  UserError,
} from "@rein/core";
import { prepareData } from "@rein/plugins/catalogue";
import { expandBody } from "@rein/plugins/skills/expand";
import { readSkill, type SkillFile } from "@rein/plugins/skills/read-skill";
import type { Skill } from "@rein/plugins/types";
import { expandHooks } from "@rein/plugins/variables";
import { realPath } from "@rein/settings";
import type { Conversation } from "../conversation.ts";
import type { Runtime } from "../runtime.ts";
import { callTool } from "../tool-call.ts";
import { INVOKED_SKILLS } from "./reattach.ts";

type Scope = Pick<ToolContext, "session" | "signal"> & { toolUseId?: string };

interface Effects {
  untilTurnEnds: (() => void)[];
  /** What removes each skill's hooks, by its file. */
  hooks: Map<string, () => void>;
  refusals: { skill: string; rule: string }[];
  /** Applied at the next request, so that the transcript keeps the conversation's own model for a resume. */
  override?: { model?: ModelInfo; effort?: Effort };
}

/** Runs skills, and keeps what each changes about its conversation for as long as that lasts. */
export class Invocations {
  private readonly effectsOf = perSession((): Effects => ({ untilTurnEnds: [], hooks: new Map(), refusals: [] }));

  constructor(private readonly runtime: Runtime) {}

  /** Gives the skill's instructions, or if it ran as a subagent that one's report. */
  async invoke(skill: Skill, args: string, scope: Scope, mayFork: boolean): Promise<{ text: string; forked: boolean }> {
    const { config } = this.runtime;
    const { session } = scope;
    const file = readSkill(config, skill);
    const depth = session.subagent?.depth ?? 0;
    const fork = mayFork && depth < config.limits.maxSubagentDepth ? file.fork : undefined;
    const model = file.model && !fork ? await this.runtime.models.resolve(file.model, session.model) : undefined;
    const revoke = this.open(skill, file, session);
    const effects = this.effectsOf(session);
    effects.untilTurnEnds.push(revoke);
    const text = await this.expand(skill, file, args, scope).catch((error) => {
      revoke();
      throw error;
    });
    this.addHooks(skill, file, session);
    effects.refusals.push(...file.disallowedTools.map((rule) => ({ skill: skill.name, rule })));
    if (fork) return { text: await this.delegate(skill, file, text, scope), forked: true };
    if (model || file.effort) effects.override = { model, effort: file.effort };
    this.remember(skill, text, session);
    return { text, forked: false };
  }

  beforeRequest(session: Session): void {
    const effects = this.effectsOf(session);
    if (!effects.override) return;
    const before = { model: session.model, effort: session.effort };
    const { model = before.model, effort = before.effort } = effects.override;
    effects.override = undefined;
    Object.assign(session, { model, effort });
    effects.untilTurnEnds.push(() => {
      // What the person chose meanwhile stays.
      if (session.model === model) session.model = before.model;
      if (session.effort === effort) session.effort = before.effort;
      session.emit({ type: "changed" });
    });
    session.emit({ type: "changed" });
  }

  /** Throws if a skill in force here, or in a conversation above, rules the call out. */
  async checkCall(call: ToolCall, session: Session): Promise<void> {
    for (const owner of lineage(session)) {
      for (const { skill, rule } of this.effectsOf(owner).refusals) {
        if (!(await this.runtime.permissions.matches(rule, call, session))) continue;
        throw new ToolError(`The skill ${skill} does not allow ${rule} in this turn. Do without it.`);
      }
    }
  }

  endTurn(session: Session): void {
    const effects = this.effectsOf(session);
    for (const undo of effects.untilTurnEnds.splice(0).reverse()) undo();
    effects.refusals = [];
    effects.override = undefined;
  }

  endSession(session: Session): void {
    for (const remove of this.effectsOf(session).hooks.values()) remove();
  }

  /** Opens the skill's files and tools. Gives the function that takes the tools back. */
  private open({ plugin, path }: Skill, { directory, allowedTools }: SkillFile, session: Session): () => void {
    const { config, permissions } = this.runtime;
    const folders = plugin ? [plugin.root] : path.endsWith("/SKILL.md") ? [directory] : [];
    for (const folder of [...folders, ...folders.map(realPath)]) permissions.allowDirectory(folder, "read");
    if (plugin) prepareData(config, plugin);
    return permissions.grant(allowedTools, session);
  }

  private async expand(skill: Skill, file: SkillFile, args: string, scope: Scope): Promise<string> {
    const { session } = scope;
    const current = {
      CLAUDE_SESSION_ID: session.transcript.sessionId,
      CLAUDE_EFFORT: file.effort ?? session.effort ?? "auto",
    };
    const body = await expandBody(file.body, {
      args,
      names: file.argumentNames,
      variables: { ...file.variables, ...current },
      runShell: (command) => this.runShell(skill, command, scope),
    });
    if (!body) throw new UserError(`${skill.path} has no instructions. Write some below its frontmatter.`);
    const hasFolder = skill.path.endsWith("/SKILL.md") || file.body.includes("{baseDir}");
    return defuseTags(hasFolder ? `The skill ${skill.name} has its files in ${file.directory}\n\n${body}` : body);
  }

  private async runShell({ name }: Skill, command: string, { session, signal }: Scope): Promise<string> {
    if (this.runtime.config.settings.disableSkillShellExecution) return "[not run: disableSkillShellExecution is set]";
    const use = { type: "tool_use", id: crypto.randomUUID(), name: "Bash", input: { command } } as const;
    const { result, denied } = await callTool(use, { session: session as Conversation, signal, madeBy: "unattended" });
    signal.throwIfAborted();
    const output = textOf(result.content).trimEnd();
    if (!result.is_error) return output;
    const advice = denied ? "\nAllow it in the skill's allowed-tools, or in your permission rules." : "";
    throw new UserError(`/${name} stopped at its command \`${command}\`: ${output}${advice}`);
  }

  private addHooks({ path, plugin }: Skill, { hooks }: SkillFile, session: Session): void {
    const added = this.effectsOf(session).hooks;
    if (!hooks || added.has(path)) return;
    const warn = (text: string): void => session.emit({ type: "notice", level: "warning", text });
    const source = { label: path, hooks };
    added.set(path, this.runtime.hooks.add(plugin ? expandHooks(source, plugin, warn) : source, session));
  }

  private async delegate(
    { name }: Skill,
    { fork, model, effort }: SkillFile,
    prompt: string,
    scope: Scope,
  ): Promise<string> {
    const task = {
      description: name,
      prompt,
      subagent_type: fork?.agent,
      run_in_background: fork?.background,
      model,
      effort,
      fromSkill: true,
    };
    const context = { progress: () => {}, ...scope, toolUseId: scope.toolUseId ?? crypto.randomUUID() };
    const outcome = await this.runtime.subagents.delegate(task, context);
    if (outcome.status === "completed") return this.runtime.secrets.mask(textOf(outcome.content));
    return `${name} is running as background task ${outcome.agentId}, and will report when it ends.`;
  }

  /** In the transcript, so that a compaction after a resume can bring it back too. */
  private remember({ name }: Skill, text: string, session: Session): void {
    const { config, secrets } = this.runtime;
    const earlier = (session.transcript.state(INVOKED_SKILLS) as string[] | undefined) ?? [];
    const value = truncate(secrets.mask(text), config.limits.skillReattachMaxChars);
    session.record({ type: "state", key: `${INVOKED_SKILLS}:${name}`, value });
    session.record({ type: "state", key: INVOKED_SKILLS, value: [name, ...earlier.filter((one) => one !== name)] });
  }
}
