import {
  type HookOutcome,
  type HookScope,
  type Hooks,
  isMcpName,
  type JsonObject,
  lazy,
  oneLine,
  perSession,
  type Session,
  TurnEnd,
  textOf,
  UserError,
} from "@rein/core";
import { nameOf } from "@rein/hooks/handler";
import { HookRegistry } from "@rein/hooks/registry";
import type { HookRunner } from "@rein/hooks/runner";
import type { Command, Feature } from "../feature.ts";
import type { Runtime } from "../runtime.ts";

export interface HooksFeature extends Feature, Hooks {
  readonly registry: HookRegistry;
  runner(): Promise<HookRunner>;
  /** Before a command runs, since a skill's inline shell is part of its expansion. Throws a TurnEnd to drop it. */
  beforeCommand(command: { name: string; args: string; typed: string }, scope: HookScope): Promise<void>;
  /** Each hook in force, with its source. */
  describe(): string;
}

export function hooksFeature(runtime: Runtime): HooksFeature {
  const { config, options } = runtime;
  const stateOf = perSession((session) => ({ stopBlocks: 0, cwd: session.cwd }));
  let main: Session | undefined;
  let started: HookRunner | undefined;

  const registry = new HookRegistry(
    config,
    () => runtime.extensions.hooks,
    (text) => runtime.warn(text),
  );
  const [unreadable] = registry.settingsErrors();
  if (unreadable) throw new UserError(unreadable);

  const runner = lazy(async () => {
    const [{ HookRunner }, { hookServices }] = await Promise.all([
      import("@rein/hooks/runner"),
      import("./hook-services.ts"),
    ]);
    started = new HookRunner(config, registry, hookServices(runtime));
    return started;
  });

  async function fire(event: string, fields: JsonObject, scope: HookScope): Promise<HookOutcome> {
    return registry.has(event) ? (await runner()).fire(event, fields, scope) : { context: [], specific: [] };
  }

  /** For the events whose hooks can speak to the model and name the conversation. */
  async function inform(event: string, fields: JsonObject, scope: HookScope): Promise<HookOutcome> {
    const outcome = await fire(event, fields, scope);
    if (outcome.block !== undefined) return outcome;
    const { session } = scope;
    for (const text of outcome.context) session.remind({ kind: "hook", role: "user", text });
    const title = outcome.specific.findLast((output) => output.sessionTitle)?.sessionTitle;
    if (typeof title === "string") session.record({ type: "state", key: "title", value: title });
    return outcome;
  }

  /** For the events whose hooks can also end the turn. */
  async function gate(event: string, fields: JsonObject, scope: HookScope): Promise<void> {
    const { block, stop } = await inform(event, fields, scope);
    scope.signal?.throwIfAborted();
    if (block !== undefined) throw new TurnEnd("hook_stopped", `A ${event} hook blocked this: ${block}`);
    if (stop !== undefined) throw new TurnEnd("hook_stopped", stop);
  }

  function describe(): string {
    const lines = registry.list().map((hook) => {
      const when = [hook.event, hook.matcher && `[${hook.matcher}]`, hook.handler.if && `if ${hook.handler.if}`];
      return `${when.filter(Boolean).join(" ")}\n  ${oneLine(nameOf(hook), 200)}\n  from ${hook.source}`;
    });
    return lines.join("\n") || "There are no hooks.";
  }
  const list: Command = { name: "hooks", description: "List the hooks", run: () => ({ text: describe() }) };

  return {
    registry,
    runner,
    describe,
    fire,
    listensTo: (event) => registry.has(event),
    add: (source, session) => registry.add(source, session),
    commands: () => [list],

    async sessionStarted(session, source) {
      stateOf(session);
      if (session.subagent) return void (await inform("SubagentStart", {}, { session }));
      if (!main && options.setup) await inform("Setup", { trigger: options.setup }, { session });
      main = session;
      await inform("SessionStart", { source, session_title: session.transcript.state("title") }, { session });
    },

    async afterCompaction(session) {
      if (!session.subagent) await inform("SessionStart", { source: "compact" }, { session });
    },

    async beforeCommand({ name, args, typed }, scope) {
      if (!registry.has("UserPromptExpansion")) return;
      const fromServer = isMcpName(name);
      if (!fromServer && !runtime.extensions.skills.some((skill) => skill.name === name)) return;
      const expansion_type = fromServer ? "mcp_prompt" : "slash_command";
      await gate(
        "UserPromptExpansion",
        { command_name: name, command_args: args, prompt: typed, expansion_type },
        scope,
      );
    },

    async beforePrompt({ content, typed }, session, signal) {
      stateOf(session).stopBlocks = 0;
      if (session.subagent) return;
      await gate("UserPromptSubmit", { prompt: typed ?? textOf(content) }, { session, signal });
    },

    async afterTools(outcomes, session, signal) {
      const state = stateOf(session);
      const { cwd: before } = state;
      state.cwd = session.cwd;
      if (before !== session.cwd)
        await fire("CwdChanged", { old_cwd: before, new_cwd: session.cwd }, { session, signal });
      if (!registry.has("PostToolBatch")) return;
      const tool_calls = outcomes.map(({ name, input, result }) => ({
        tool_name: name,
        tool_input: input,
        tool_use_id: result.tool_use_id,
        tool_response: result.content,
      }));
      await gate("PostToolBatch", { tool_calls }, { session, signal });
    },

    async beforeFinish(lastText, session, signal) {
      const state = stateOf(session);
      const event = session.subagent ? "SubagentStop" : "Stop";
      const fields = {
        stop_hook_active: state.stopBlocks > 0,
        last_assistant_message: lastText,
        agent_transcript_path: session.subagent && (session.transcript.path ?? ""),
      };
      const { block, stop, context } = await fire(event, fields, { session, signal });
      if (stop !== undefined) throw new TurnEnd("hook_stopped", stop);
      const said = [block ?? [], context].flat().join("\n");
      if (!said) return;
      const { stopHookBlockCap: cap } = config.limits;
      if (cap > 0 && state.stopBlocks >= cap) {
        const text = `${event} hooks sent the model back ${cap} times in a row, so the turn ends. They last said: ${oneLine(said, 300)}`;
        return session.emit({ type: "notice", level: "warning", text });
      }
      state.stopBlocks++;
      session.emit({
        type: "notice",
        level: "info",
        text: `A ${event} hook sent the model back to work: ${oneLine(said, 200)}`,
      });
      session.remind(
        { kind: "hook", role: "user", text: `A ${event} hook says that the work is not done:\n${said}` },
        { wake: true },
      );
    },

    async turnEnded({ end, text }, session) {
      if (session.subagent) return;
      if (end.reason === "interrupted") await fire("Interrupt", { source: "user", reason: "stop" }, { session });
      if (!end.apiError) return;
      await fire(
        "StopFailure",
        { error: end.apiError.kind, error_details: end.message, last_assistant_message: text },
        { session },
      );
    },

    async sessionEnded(session, reason) {
      if (session === main) await fire("SessionEnd", { reason }, { session });
    },

    close: () => started?.close(),
  };
}
