import {
  abortable,
  type Content,
  type Effort,
  isBlankText,
  isMcpName,
  type ModelInfo,
  type ToolUseBlock,
  TurnEnd,
  type TurnResult,
  textOf,
  toBlocks,
  UserError,
} from "@rein/core";
import { findSession } from "@rein/sessions/store";
import type { Config } from "@rein/settings";
import { Conversation } from "./conversation.ts";
import type { Command, Prompt, SessionEndReason, SessionSource } from "./feature.ts";
import { type OpenedTranscript, openChosenTranscript, type SessionChoice } from "./open-transcript.ts";
import type { AgentOptions, Host } from "./options.ts";
import { parseCommand } from "./parse-command.ts";
import { type Listener, Runtime } from "./runtime.ts";
import type { ModelUsage } from "./spending.ts";
import { startingModel } from "./starting-model.ts";
import { callTool } from "./tool-call.ts";
import { Turn } from "./turn.ts";

interface Job {
  prompt?: Prompt;
  work(turn: Turn): Promise<void>;
  /** Undefined when the job was withdrawn. */
  resolve(result: TurnResult | undefined): void;
}

/** What every front end drives: operations in, events out. Turns run one at a time, in the order asked. */
export class Agent {
  private jobs: Job[] = [];
  private draining?: Promise<void>;
  private started: Promise<void> = Promise.resolve();
  private closed?: Promise<void>;

  private constructor(
    readonly runtime: Runtime,
    public session: Conversation,
    private opened: OpenedTranscript,
  ) {}

  /** Builds the agent, and runs nothing: subscribe, then call `start`. */
  static async create(config: Config, options: AgentOptions, host: Host = {}): Promise<Agent> {
    const runtime = new Runtime(config, options, host);
    const directories = runtime.permissions.startingDirectories();
    const { model, ...opened } = await openWithModel(runtime, options);
    const session = new Conversation(runtime, {
      transcript: opened.transcript,
      root: config.cwd,
      directories,
      mode: runtime.permissions.startingMode(),
      model,
      effort: options.effort,
      thinking: options.thinking,
    });
    return new Agent(runtime, session, opened);
  }

  subscribe(listener: Listener): () => void {
    this.runtime.listeners.add(listener);
    return () => this.runtime.listeners.delete(listener);
  }

  /** Runs the features' start-up, such as SessionStart hooks. Prompts may be sent meanwhile: they wait for it. */
  start(): Promise<void> {
    const { config, options } = this.runtime;
    for (const text of config.warnings.splice(0)) this.session.emit({ type: "notice", level: "warning", text });
    if (options.name) this.rename(options.name);
    return this.begin(this.opened.source);
  }

  get busy(): boolean {
    return this.draining !== undefined;
  }

  /** Prompts that wait for a turn of their own. Those that will join the running one are `session.steering`. */
  get queued(): Prompt[] {
    return this.jobs.flatMap((job) => job.prompt ?? []);
  }

  /** Runs a prompt or a slash command as a turn, after those already asked for. Undefined if it is withdrawn first. */
  prompt(content: Content, uuid?: string, verbatim?: boolean): Promise<TurnResult | undefined> {
    const prompt = { content: toBlocks(content).filter((block) => !isBlankText(block)), uuid, verbatim };
    return this.enqueue((turn) => this.answer(prompt, turn), prompt);
  }

  /** Adds to the running turn, before its next request. With none running, or for a command, this is `prompt`. */
  steer(content: Content, uuid?: string, verbatim?: boolean): void {
    if (!this.session.turn || parseCommand(textOf(content))) return void this.prompt(content, uuid, verbatim);
    this.session.steering.push({ content: toBlocks(content), uuid, verbatim });
    this.session.emit({ type: "changed" });
  }

  /** Ends the running turn, and puts a prompt before all that wait. */
  cutIn(content: Content, uuid?: string, verbatim?: boolean): void {
    this.interrupt();
    void this.prompt(content, uuid, verbatim);
    this.jobs.unshift(...this.jobs.splice(-1));
  }

  /** Runs a command that the person typed; the model sees it with the next prompt. */
  runShell(command: string): Promise<TurnResult | undefined> {
    return this.enqueue(async ({ session, signal, result }) => {
      const use: ToolUseBlock = { type: "tool_use", id: crypto.randomUUID(), name: "Bash", input: { command } };
      const outcome = await callTool(use, { session, signal, madeBy: "person" });
      result.text = textOf(outcome.result.content);
      session.remind({ kind: "user-shell", role: "user", text: `The user ran: ${command}\n${result.text}` });
    });
  }

  interrupt(): void {
    this.session.halt(new TurnEnd("interrupted", "Interrupted."));
  }

  /** Takes back every prompt that the model has not seen. */
  withdraw(): Prompt[] {
    const prompts = [...this.session.steering.splice(0), ...this.queued];
    for (const job of this.jobs.splice(0)) job.resolve(undefined);
    this.session.emit({ type: "changed" });
    return prompts;
  }

  /** Resolves when no turn is running or queued, and no background subagent is still to report. */
  async idle(): Promise<void> {
    for (let next = this.pending(); next; next = this.pending()) await next;
  }

  commands(): Command[] {
    if (this.runtime.options.disableSlashCommands) return [];
    // Later features are rein's own, and a skill must not take their names.
    return this.runtime.features.toReversed().flatMap((feature) => feature.commands?.() ?? []);
  }

  async setModel(name?: string): Promise<void> {
    this.session.model = await this.runtime.models.resolve(name);
    this.session.emit({ type: "changed" });
  }

  setEffort(effort: Effort | undefined): void {
    this.session.effort = effort;
    this.session.emit({ type: "changed" });
  }

  /** Takes a mode as it is typed, and throws UserError for one that cannot be selected. */
  setMode(mode: string): void {
    this.session.mode = this.runtime.permissions.selectMode(mode);
  }

  rename(title: string): void {
    this.session.record({ type: "state", key: "title", value: title });
  }

  /** Moves to an earlier conversation, or without one to a new one. Call it from a command, or while idle. */
  async switchTo(resume?: string): Promise<void> {
    const { runtime, session: previous } = this;
    const { sessionId, path } = previous.transcript;
    const found = resume && findSession(runtime.config, resume);
    if (resume === sessionId || (found && found === path)) return;
    const { entrypoint, persist } = runtime.options;
    const choice = { entrypoint, persist, resume: found ?? resume };
    const { model, ...opened } = await openWithModel(runtime, choice, previous.model);
    const { transcript } = opened;
    this.opened = opened;
    await this.session.end(resume ? "resume" : "clear");
    const { root, directories, effort, thinking, mode } = previous;
    this.session = new Conversation(runtime, { transcript, root, directories, model, effort, thinking, mode });
    const begun = this.begin(resume ? "resume" : "clear");
    this.session.emit({ type: "reset" });
    await begun;
  }

  /** Goes back to just before a prompt. For files, see `runtime.checkpoints`. Call it while idle. */
  rewind(promptUuid: string): void {
    this.session.transcript.rewind(promptUuid);
    this.session.emit({ type: "reset" });
  }

  close(reason: SessionEndReason = "other"): Promise<void> {
    this.closed ??= this.shutDown(reason);
    return this.closed;
  }

  private async shutDown(reason: SessionEndReason): Promise<void> {
    this.withdraw();
    this.interrupt();
    this.runtime.mcp.stopWaiting();
    await this.draining;
    await this.session
      .end(reason)
      .finally(() => Promise.all(this.runtime.features.map((feature) => feature.close?.())));
  }

  private begin(source: SessionSource): Promise<void> {
    const { runtime, session } = this;
    runtime.spending.byModel = { ...(session.transcript.state("usage") as Record<string, ModelUsage> | undefined) };
    for (const text of this.opened.warnings) session.emit({ type: "notice", level: "warning", text });
    session.onWake = () => this.wake();
    runtime.main = session;
    this.started = runtime.each((feature) => feature.sessionStarted?.(session, source));
    return this.started;
  }

  private pending(): Promise<void> | undefined {
    return this.draining ?? this.runtime.tasks.nextAgentEnd(this.session);
  }

  private wake(): void {
    if (!this.busy && !this.closed) void this.enqueue((turn) => turn.converse());
  }

  private enqueue(work: Job["work"], prompt?: Prompt): Promise<TurnResult | undefined> {
    if (this.closed) return Promise.resolve(undefined);
    const { promise, resolve } = Promise.withResolvers<TurnResult | undefined>();
    this.jobs.push({ work, prompt, resolve });
    this.draining ??= this.drain();
    this.session.emit({ type: "changed" });
    return promise;
  }

  private async drain(): Promise<void> {
    await this.started.catch(() => {}); // Whoever called `start` reports it.
    let result: TurnResult | undefined;
    for (let job = this.jobs.shift(); job; job = this.jobs.shift()) {
      result = await Turn.run(this.session, job.work);
      job.resolve(result);
      for (const late of this.session.steering.splice(0)) void this.prompt(late.content, late.uuid, late.verbatim);
    }
    this.draining = undefined;
    // After an interrupt or a failure the person decides what comes next.
    if (this.session.woken && result?.end.reason === "completed") this.wake();
    this.session.emit({ type: "changed" });
  }

  private async answer(prompt: Prompt, turn: Turn): Promise<void> {
    const typed = textOf(prompt.content);
    const invoked = prompt.verbatim || this.runtime.options.disableSlashCommands ? undefined : parseCommand(typed);
    if (prompt.content.length === 0) throw new UserError("The prompt is empty. Say what you want done.");
    if (!invoked) return turn.converse(prompt);

    const { name, args } = invoked;
    if (isMcpName(name)) await abortable(this.runtime.mcp.ready(), turn.signal);
    const commands = this.commands();
    const command = commands.find((one) => one.name === name) ?? commands.find((one) => one.aliases?.includes(name));
    if (!command) throw new UserError(`There is no command /${name}. Type /help for the list.`);
    const scope = { session: turn.session, signal: turn.signal };
    await this.runtime.hooks.beforeCommand({ name: command.name, args, typed }, scope);
    const output = await command.run(args, { agent: this, ...scope });
    if ("text" in output) turn.result.text = output.text;
    else {
      const media = prompt.content.filter((block) => block.type !== "text");
      await turn.converse({ content: [...toBlocks(output.prompt), ...media], uuid: prompt.uuid, typed });
    }
  }
}

async function openWithModel(
  runtime: Runtime,
  choice: SessionChoice,
  current?: ModelInfo,
): Promise<OpenedTranscript & { model: ModelInfo }> {
  const opened = openChosenTranscript(runtime.config, choice);
  try {
    return { ...opened, model: await startingModel(runtime, opened.transcript, current) };
  } catch (error) {
    // The process may go on, and its lock would refuse the next try.
    opened.transcript.close();
    throw error;
  }
}
