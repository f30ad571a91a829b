import { existsSync } from "node:fs";
import { join } from "node:path";
import {
  abortable,
  type HookOutcome,
  type HookScope,
  type JsonObject,
  LONGEST_TIMER_MS,
  mainOf,
  mcpToolName,
  messageOf,
  oneLine,
  type Session,
  type ToolCall,
} from "@rein/core";
import { type Config, ensurePrivateDirectory, writeAtomic } from "@rein/settings";
import { HOOK_EVENTS } from "./events.ts";
import { type Hook, nameOf, type RawResult } from "./handler.ts";
import { type Guard, runCommand } from "./handlers/command.ts";
import { runHttp } from "./handlers/http.ts";
import { fillFromInput } from "./handlers/mcp-tool.ts";
import { type AskModel, runModel } from "./handlers/model.ts";
import { type Decision, interpret, merge } from "./interpret.ts";
import type { HookRegistry } from "./registry.ts";

/** What hooks need from the rest of the agent. */
export interface HookServices {
  ruleMatches(rule: string, call: ToolCall, session: Session): boolean | Promise<boolean>;
  mask(text: string): string;
  guard: Guard;
  askModel(session: Session, signal: AbortSignal): AskModel;
  callMcpTool(name: string, input: JsonObject, session: Session, signal: AbortSignal): Promise<string>;
  /** Whether `session` is itself the work of an agent hook. */
  isHookAgent(session: Session): boolean;
  sourceBeforeCommands(path: string): void;
}

export class HookRunner {
  private readonly closing = new AbortController();

  constructor(
    private readonly config: Config,
    private readonly registry: HookRegistry,
    private readonly services: HookServices,
  ) {}

  async fire(event: string, fields: JsonObject, scope: HookScope): Promise<HookOutcome> {
    const input = this.inputFor(event, fields, scope);
    const hooks = await this.select(event, input, scope);
    const decisions = hooks.map((hook) => {
      const { handler } = hook;
      if (handler.type !== "command" || !(handler.async || handler.asyncRewake)) return this.decide(hook, input, scope);
      void this.decideLater(hook, input, scope.session, handler.asyncRewake);
      return { context: [], specific: [] };
    });
    return merge(await Promise.all(decisions));
  }

  /** Ends the hooks that still run in the background. */
  close(): void {
    this.closing.abort();
  }

  inputFor(event: string, fields: JsonObject, { session, call }: HookScope): JsonObject {
    const { subagent, transcript, effort } = session;
    return {
      session_id: transcript.sessionId,
      transcript_path: mainOf(session).transcript.path ?? "",
      cwd: session.cwd,
      permission_mode: session.mode,
      hook_event_name: event,
      model: session.model.id,
      ...(effort && { effort: { level: effort } }),
      ...(subagent && { agent_id: subagent.id, agent_type: subagent.definition.name }),
      ...(call && { tool_name: call.tool.name, tool_input: call.input, tool_use_id: call.id }),
      ...fields,
    };
  }

  async select(event: string, input: JsonObject, { session, call }: HookScope): Promise<Hook[]> {
    const subject = String(input[HOOK_EVENTS[event]?.matchOn ?? ""]);
    // An agent hook's own calls are guarded like any others, but must not start more of its kind.
    const nested = this.services.isHookAgent(session);
    const selected: Hook[] = [];
    for (const hook of this.registry.list(session)) {
      const { type, if: rule } = hook.handler;
      if (hook.event !== event || (nested && (!call || type === "agent" || type === "prompt"))) continue;
      if (!hook.matches(subject) && !(subject === "Agent" && hook.matches("Task"))) continue;
      if (!rule || (call && (await this.services.ruleMatches(rule, call, session)))) selected.push(hook);
    }
    return selected;
  }

  /** Runs one hook to its end. A failure is in the result, never thrown. */
  async run(hook: Hook, input: JsonObject, { session, signal: turn }: HookScope): Promise<RawResult> {
    const objection = hook.handler.type === "command" && this.config.trust.objection(hook.source, nameOf(hook));
    if (objection) return { stdout: "", stderr: "", failure: objection, withheld: true };
    const timeoutMs = this.timeoutOf(hook);
    const stop = new AbortController();
    const timer = setTimeout(
      () => stop.abort(new Error(`it did not finish in ${timeoutMs / 1000} s`)),
      Math.min(timeoutMs, LONGEST_TIMER_MS),
    );
    const signal = AbortSignal.any([stop.signal, this.closing.signal, ...(turn ? [turn] : [])]);
    try {
      signal.throwIfAborted();
      return await abortable(this.dispatch(hook, input, session, signal), signal);
    } catch (error) {
      return { stdout: "", stderr: "", failure: messageOf(error) };
    } finally {
      clearTimeout(timer);
    }
  }

  private async decide(hook: Hook, input: JsonObject, scope: HookScope): Promise<Decision> {
    const { session, signal } = scope;
    const { event, handler } = hook;
    const name = oneLine(nameOf(hook), 120);
    const shown = { id: crypto.randomUUID(), event, name, statusMessage: handler.statusMessage };
    session.emit({ type: "hook_start", hook: shown });
    const raw = await this.run(hook, input, scope);
    const decision = interpret(hook, raw, input);
    const cancelled = raw.failure !== undefined && (signal?.aborted || this.closing.signal.aborted);
    const outcome = cancelled ? "cancelled" : decision.error || raw.exitCode ? "error" : "success";
    session.emit({
      type: "hook_end",
      hook: shown,
      outcome,
      exitCode: raw.exitCode,
      stdout: raw.stdout,
      stderr: raw.stderr,
    });
    if (handler.once && outcome === "success") this.registry.retire(hook);

    const acted = HOOK_EVENTS[event]?.blocks || (handler.type === "command" && handler.asyncRewake);
    const trouble = cancelled ? undefined : (decision.error ?? (acted ? undefined : decision.block));
    if (trouble) {
      session.emit({
        type: "notice",
        level: "warning",
        text: `The ${event} hook \`${name}\` (${hook.source}) failed: ${trouble}`,
      });
    }
    if (decision.message) session.emit({ type: "notice", level: "info", text: this.bound(decision.message, session) });
    const block = acted && decision.block ? this.bound(decision.block, session) : undefined;
    return { ...decision, block, context: decision.context.map((text) => this.bound(text, session)) };
  }

  private async decideLater(hook: Hook, input: JsonObject, session: Session, rewake = false): Promise<void> {
    const { context, message, block } = await this.decide(hook, input, { session });
    for (const text of [...context, message ?? []].flat()) session.remind({ kind: "hook", role: "user", text });
    if (rewake && block)
      session.remind({ kind: "hook", role: "user", text: `A ${hook.event} hook reports: ${block}` }, { wake: true });
  }

  private async dispatch(hook: Hook, input: JsonObject, session: Session, signal: AbortSignal): Promise<RawResult> {
    const { config, services } = this;
    const { handler } = hook;
    const answered = (stdout: string): RawResult => ({ exitCode: 0, stdout, stderr: "" });
    switch (handler.type) {
      case "command": {
        const cwd = [session.cwd, config.cwd, config.paths.home].find((path) => existsSync(path)) ?? "/";
        const place = { guard: services.guard, cwd, env: this.environmentOf(hook, session), limits: config.limits };
        return runCommand(handler, JSON.stringify(input), place, signal);
      }
      case "http":
        return runHttp(handler, JSON.stringify(input), config, signal);
      case "callback":
        return answered(JSON.stringify((await handler.call(input, signal)) ?? {}));
      case "mcp_tool": {
        const name = mcpToolName(handler.server, handler.tool);
        return answered(
          await services.callMcpTool(name, fillFromInput(handler.input ?? {}, input) as JsonObject, session, signal),
        );
      }
      default:
        return runModel(handler, hook.event, services.mask(JSON.stringify(input)), services.askModel(session, signal));
    }
  }

  private environmentOf(hook: Hook, { transcript, effort }: Session): Record<string, string> {
    const env: Record<string, string> = {
      ...this.config.env,
      ...hook.plugin?.env,
      CLAUDECODE: "1",
      CLAUDE_PROJECT_DIR: this.config.cwd,
      CLAUDE_CODE_SESSION_ID: transcript.sessionId,
      ...(effort && { CLAUDE_EFFORT: effort }),
    };
    if (!HOOK_EVENTS[hook.event]?.setsEnvironment) return env;
    // A file for each hook, so that the order of their exports does not depend on timing.
    ensurePrivateDirectory(transcript.directory);
    const path = join(transcript.directory, `env-${Bun.hash(hook.event + hook.source + nameOf(hook)).toString(36)}.sh`);
    writeAtomic(path, "");
    this.services.sourceBeforeCommands(path);
    return { ...env, CLAUDE_ENV_FILE: path };
  }

  private timeoutOf({ handler, event }: Hook): number {
    const { limits } = this.config;
    if (event === "SessionEnd")
      return Math.min((handler.timeout ?? 0) * 1000, limits.agentHookTimeoutMs) || limits.sessionEndHookTimeoutMs;
    if (handler.timeout) return handler.timeout * 1000;
    if (handler.type === "agent") return limits.agentHookTimeoutMs;
    return handler.type === "prompt" || HOOK_EVENTS[event]?.quick ? limits.quickHookTimeoutMs : limits.hookTimeoutMs;
  }

  /** Masks what a hook said, and moves a long text to disk. */
  private bound(said: string, { transcript }: Session): string {
    const text = this.services.mask(said);
    const { hookOutputMaxChars: limit } = this.config.limits;
    if (text.length <= limit) return text;
    const path = join(transcript.directory, "tool-results", `hook-${crypto.randomUUID()}.txt`);
    writeAtomic(path, text);
    return `${text.slice(0, limit / 5).toWellFormed()}\n[The hook said ${text.length} characters. All of them are in ${path}]`;
  }
}
