import type {
  AgentEvent,
  AssistantBlock,
  Attachment,
  ContextEngine,
  Effort,
  Entry,
  EntryDraft,
  ModelInfo,
  ModelRequest,
  PermissionMode,
  Reply,
  Session,
  SubagentIdentity,
  Thinking,
  Tool,
  Transcript,
  TurnEnd,
} from "@rein/core";
import type { Prompt, SessionEndReason } from "./feature.ts";
import type { Runtime } from "./runtime.ts";
import { describeTool, listedTools } from "./toolbox.ts";

export type ConversationSpec = Pick<
  Session,
  "transcript" | "root" | "directories" | "model" | "effort" | "thinking" | "mode" | "subagent"
>;

const NARROW_TO_WIDE: PermissionMode[] = ["plan", "dontAsk", "default", "acceptEdits", "bypassPermissions"];

export function narrowerMode(first: PermissionMode, second: PermissionMode): PermissionMode {
  return NARROW_TO_WIDE.indexOf(first) < NARROW_TO_WIDE.indexOf(second) ? first : second;
}

export class Conversation implements Session {
  readonly transcript: Transcript;
  readonly context: ContextEngine;
  readonly subagent?: SubagentIdentity;
  readonly root: string;
  cwd: string;
  directories: string[];
  model: ModelInfo;
  effort?: Effort;
  thinking?: Thinking;
  /** Prompts that join the running turn before its next request. */
  readonly steering: Prompt[] = [];
  /** Whether a queued reminder wants an answer. */
  woken = false;
  onWake?: () => void;
  /** Aborts the running turn. */
  turn?: AbortController;

  private currentMode: PermissionMode;
  private reminders: Attachment[] = [];
  private offered?: { system: string; tools: Tool[] };

  constructor(
    readonly runtime: Runtime,
    spec: ConversationSpec,
  ) {
    this.transcript = spec.transcript;
    this.subagent = spec.subagent;
    this.root = spec.root;
    this.cwd = spec.root;
    this.directories = spec.directories;
    this.model = spec.model;
    this.effort = spec.effort;
    this.thinking = spec.thinking;
    this.currentMode = spec.mode;
    this.context = runtime.context.createEngine(this, () => this.reattach());
  }

  /** A subagent's own mode is only a ceiling: it follows its parent's, as that changes. */
  get mode(): PermissionMode {
    return this.subagent ? narrowerMode(this.subagent.parent.mode, this.currentMode) : this.currentMode;
  }

  set mode(mode: PermissionMode) {
    if (this.subagent) this.subagent.parent.mode = mode;
    else this.currentMode = mode;
    this.emit({ type: "changed" });
  }

  emit(event: AgentEvent): void {
    for (const listener of this.runtime.listeners) listener(event, this);
  }

  record<Draft extends EntryDraft>(draft: Draft, uuid?: string): Entry<Draft> {
    const entry = this.transcript.append(draft, uuid);
    this.emit({ type: "entry", entry });
    return entry;
  }

  recordReply(reply: Reply, content: AssistantBlock[], purpose?: string): void {
    const { message, costUSD, requestId } = reply;
    this.runtime.spending.add(reply);
    this.record({ type: "assistant", message: { ...message, content }, costUSD, requestId, purpose });
  }

  remind(attachment: Attachment, { wake = false }: { wake?: boolean } = {}): void {
    if (attachment.key) this.reminders = this.reminders.filter(({ key }) => key !== attachment.key);
    this.reminders.push(attachment);
    if (!wake) return;
    this.woken = true;
    this.onWake?.();
  }

  /** Only between requests: an entry recorded while a reply streams would void that reply's thinking. */
  flushReminders(): void {
    this.woken = false;
    for (const attachment of this.reminders.splice(0)) {
      const known = attachment.key && this.transcript.announced(attachment.key) === attachment.text;
      if (!known) this.record({ type: "attachment", attachment });
    }
  }

  async sample(request: ModelRequest, purpose: string, signal: AbortSignal): Promise<Reply> {
    const stream = this.runtime.models.stream(request, signal);
    let step = await stream.next();
    for (; !step.done; step = await stream.next()) if (step.value.type === "retry") this.emit(step.value);
    this.recordReply(step.value, [], purpose);
    signal.throwIfAborted();
    return step.value;
  }

  halt(end: TurnEnd): void {
    this.turn?.abort(end);
  }

  async end(reason: SessionEndReason): Promise<void> {
    this.onWake = undefined;
    await this.runtime.tasks.stopOwnedBy(this);
    await this.runtime.each((feature) => feature.sessionEnded?.(this, reason));
    this.transcript.close();
  }

  /** Records the system prompt and the tool list, if they differ from what the transcript holds. */
  settlePrefix(): void {
    if (this.subagent?.fork) return;
    const system = this.runtime.prompt.systemPrompt(this);
    const tools = listedTools(this.runtime, this);
    const { offered } = this;
    const sameTools = offered?.tools.length === tools.length && tools.every((tool, i) => tool === offered.tools[i]);
    if (sameTools && offered.system === system && this.transcript.prefix) return;

    this.offered = { system, tools };
    const definitions = tools.map(describeTool);
    const recorded = this.transcript.prefix;
    if (recorded?.system === system && Bun.deepEquals(recorded.tools, definitions)) return;
    this.record({ type: "prefix", system, tools: definitions });
  }

  private async reattach(): Promise<void> {
    const signal = this.turn?.signal ?? new AbortController().signal;
    await this.runtime.each((feature) => feature.afterCompaction?.(this));
    await this.runtime.each((feature) => feature.beforeRequest?.(this, signal));
    this.flushReminders();
  }
}
