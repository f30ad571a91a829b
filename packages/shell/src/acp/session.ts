import type * as acp from "@agentclientprotocol/sdk";
import { Agent } from "@rein/agent/agent";
import type { AgentOptions } from "@rein/agent/options";
import { parseCommand } from "@rein/agent/parse-command";
import { type AgentEvent, abortable, type Session, type TurnResult, textOf, UserError } from "@rein/core";
import { trustProject } from "@rein/settings";
import { configFromFlags } from "../config-flags.ts";
import type { RunFlags } from "../run-flags.ts";
import { stopSubagents } from "../stop-subagents.ts";
import { configOptions, modeState } from "./choices.ts";
import type { Editor } from "./editor.ts";
import { JoinedChunks } from "./joined-chunks.ts";
import { embeddedTexts, promptContent } from "./prompt-content.ts";
import { askPermission, askTrust } from "./questions.ts";
import { fenced } from "./tool-calls.ts";
import { historyUpdates, liveUpdates, said } from "./updates.ts";

export interface SessionSpec {
  cwd: string;
  flags: RunFlags;
  options: AgentOptions;
  editor: Editor;
}

type Choices = Pick<Session, "mode" | "effort"> & { model: string };

/** One conversation in an editor. */
export class EditorSession {
  private started?: Promise<void>;
  private cancellation = new AbortController();
  private asking?: Promise<void>;
  private shownChoices: Choices;
  private last?: TurnResult;
  private readonly chunks = new JoinedChunks((update) => this.spec.editor.show(update));

  private constructor(
    private readonly spec: SessionSpec,
    public agent: Agent,
  ) {
    this.shownChoices = this.choices();
  }

  static async open(spec: SessionSpec): Promise<EditorSession> {
    return new EditorSession(spec, await createAgent(spec));
  }

  describe(): Omit<acp.NewSessionResponse, "sessionId"> {
    return { modes: modeState(this.agent), configOptions: configOptions(this.agent) };
  }

  replay(): void {
    for (const update of historyUpdates(this.agent.session)) this.spec.editor.show(update);
  }

  /** Call this once the editor knows the session. The trust question, and so the start, waits for a prompt. */
  announce(): void {
    if (this.agent.runtime.config.trust.pending.length > 0) this.showCommands();
    else this.start().catch(() => {}); // The first prompt reports it.
  }

  async prompt(blocks: acp.ContentBlock[]): Promise<acp.StopReason> {
    const { signal } = this.cancellation;
    const content = promptContent(blocks);
    const command = parseCommand(textOf(content))?.name;
    // The editor would go on loading the old conversation under this session's id.
    if (command && /^(clear|reset|new)$/.test(command))
      throw new UserError("Start a new thread in the editor instead.");
    try {
      this.asking ??= this.settleTrust(signal).finally(() => {
        this.asking = undefined;
      });
      await this.asking;
      await abortable(this.start(), signal);
      for (const attachment of embeddedTexts(blocks)) this.agent.session.remind(attachment);
      const result = await this.agent.prompt(content);
      if (result?.end.reason !== "completed") return this.stopReason(result);
      await abortable(this.agent.idle(), signal);
      return this.stopReason(this.last);
    } catch (error) {
      if (signal.aborted) return "cancelled";
      throw error;
    }
  }

  cancel(): void {
    const { agent } = this;
    this.cancellation.abort();
    this.cancellation = new AbortController();
    agent.withdraw();
    agent.interrupt();
    // An editor has no other way to stop a background subagent.
    stopSubagents(agent);
  }

  close(): Promise<void> {
    this.cancellation.abort();
    return this.agent.close();
  }

  private async settleTrust(signal: AbortSignal): Promise<void> {
    const { config } = this.agent.runtime;
    if (this.started || config.trust.pending.length === 0) return;
    const trusted = await askTrust(this.spec.editor, config, signal);
    if (trusted === undefined) this.cancel();
    signal.throwIfAborted();
    if (!trusted) return;
    await trustProject(config);
    await this.rebuild();
  }

  /** The first agent was built without the project's configuration, and has run nothing. */
  private async rebuild(): Promise<void> {
    const { mode, model, effort, transcript } = this.agent.session;
    const { options } = this.spec;
    await this.agent.close();
    const resume = options.resume && transcript.sessionId;
    this.agent = await createAgent({ ...this.spec, options: { ...options, resume } });
    // What was picked in the editor meanwhile outranks the project's defaults.
    if (mode !== this.shownChoices.mode) this.agent.setMode(mode);
    if (model.id !== this.shownChoices.model) await this.agent.setModel(model.id);
    this.agent.setEffort(effort);
    this.showChoices();
  }

  private start(): Promise<void> {
    if (!this.started) {
      this.agent.subscribe((event, session) => this.relay(event, session));
      this.started = this.agent.start().then(() => this.showCommands());
    }
    return this.started;
  }

  private relay(event: AgentEvent, session: Session): void {
    const { editor } = this.spec;
    for (const update of liveUpdates(event, session, Boolean(editor.capabilities.session?.notices)))
      this.chunks.add(update);
    if (event.type !== "stream") this.chunks.flush();
    if (event.type === "changed") this.showChoices();
    if (event.type !== "turn_end" || session.subagent) return;
    const { rounds, text, end } = event.result;
    this.last = event.result;
    if (end.reason === "hook_stopped" && end.message) editor.show(said(`\n\n${end.message}`));
    else if (rounds === 0 && text) editor.show(said(fenced(text)));
    const { tokens: used, window: size } = session.context.usage();
    const cost = { amount: this.agent.runtime.spending.total("costUSD"), currency: "USD" };
    editor.show({ sessionUpdate: "usage_update", used, size, cost });
  }

  private choices(): Choices {
    const { mode, model, effort } = this.agent.session;
    return { mode, effort, model: model.id };
  }

  private showChoices(): void {
    if (Bun.deepEquals(this.choices(), this.shownChoices)) return;
    this.shownChoices = this.choices();
    this.spec.editor.show({ sessionUpdate: "current_mode_update", currentModeId: this.agent.session.mode });
    this.spec.editor.show({ sessionUpdate: "config_option_update", configOptions: configOptions(this.agent) });
  }

  private showCommands(): void {
    const availableCommands = this.agent
      .commands()
      .filter(({ name }) => name !== "clear")
      .map(({ name, description, argumentHint: hint }) => ({ name, description, input: hint ? { hint } : undefined }));
    this.spec.editor.show({ sessionUpdate: "available_commands_update", availableCommands });
  }

  private stopReason(result: TurnResult | undefined): acp.StopReason {
    if (!result || result.end.reason === "interrupted") return "cancelled";
    const { end, stopReason } = result;
    if (stopReason === "refusal" || stopReason === "max_tokens") return stopReason;
    if (end.reason === "completed" || end.reason === "hook_stopped") return "end_turn";
    throw new UserError(end.message);
  }
}

async function createAgent({ cwd, flags, options, editor }: SessionSpec): Promise<Agent> {
  return Agent.create(await configFromFlags(flags, cwd), options, {
    requestPermission: (question, signal) => askPermission(editor, question, signal),
    elicit: (question, signal) => editor.elicit(question, signal),
  });
}
