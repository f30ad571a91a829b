import type { Agent } from "@rein/agent/agent";
import {
  type AgentEvent,
  type Content,
  type Entry,
  isResult,
  oneLine,
  printable,
  type Session,
  type TurnResult,
  textOf,
} from "@rein/core";
import { todosOf } from "@rein/tools/todo-write";
import type { Stage } from "../stage.ts";
import { muted } from "../text/style.ts";
import { Activity } from "./activity.ts";
import { renderEntry, renderNotice } from "./blocks.ts";
import { StreamingReply } from "./reply.ts";
import { Spinner } from "./spinner.ts";
import { renderTodos } from "./todos.ts";

/** Turns the agent's events into scrollback, and draws what is still in progress. It keeps no history. */
export class ConversationView {
  readonly activity: Activity;
  /** Prompts that were printed as they were sent, ahead of their entries. */
  readonly echoed = new Set<string>();
  showsTodos = true;
  private readonly spinner: Spinner;
  private reply?: StreamingReply;

  constructor(
    private readonly stage: Stage,
    private readonly agent: Agent,
  ) {
    this.activity = new Activity(stage);
    this.spinner = new Spinner(stage);
  }

  take(event: AgentEvent, session: Session): void {
    this.activity.take(event, session);
    if (event.type === "notice") this.notice(event.level, event.text);
    if (session.subagent) return;
    this.spinner.take(event);

    if (event.type === "stream") {
      this.reply ??= new StreamingReply(this.stage);
      this.reply.take(event.event);
    } else if (event.type === "retry") {
      const discarded = this.reply?.printed ? " The unfinished reply above is discarded." : "";
      this.reply = undefined;
      // The advice to try again is for when rein has given up.
      const cause = event.error.message.replace(/ Try again\b.*$/, "");
      if (event.attempt === 1 || discarded) this.notice("warning", `${cause}${discarded}`);
    } else if (event.type === "entry") this.entry(event.entry);
    else if (event.type === "turn_end") this.turnEnded(event.result);
    else if (event.type === "task" && event.task.status !== "running") {
      const { description, status } = event.task;
      this.notice(status === "failed" ? "warning" : "info", `Background task ${status}: ${oneLine(description, 200)}`);
    }
  }

  notice(level: "info" | "warning" | "error", text: string): void {
    this.stage.print(renderNotice(level, text, this.stage));
  }

  /** Tells one of several subagents from the others, by its job. */
  describeSubagent({ subagent }: Session): string | undefined {
    if (!subagent) return undefined;
    const task = this.agent.runtime.tasks.list().find(({ toolUseId }) => toolUseId === subagent.toolUseId);
    const job = this.activity.titleOf(subagent.toolUseId) ?? task?.description;
    return job ? `the agent "${oneLine(job, this.stage.columns >> 1)}"` : `the ${subagent.definition.name} agent`;
  }

  /** Prints the end of the conversation so far. */
  replay(): void {
    const { live } = this.agent.session.transcript;
    const { replayedEntries } = this.stage.limits;
    if (live.length > replayedEntries) this.notice("info", "Ctrl+O shows the earlier messages.");
    for (const entry of live.slice(-replayedEntries)) this.print(entry);
  }

  /** Each section comes after a blank row. While a question is open, only what is streaming is shown. */
  render(behindDialog: boolean): string[] {
    const { reply, stage, agent } = this;
    const streaming = reply?.render() ?? [];
    const rows = reply?.continues || streaming.length === 0 ? streaming : ["", ...streaming];
    if (behindDialog) return rows;

    const todos = todosOf(agent.session);
    const unfinished = this.showsTodos && todos.some(({ status }) => status !== "completed");
    const inHand = todos.find(({ status }) => status === "in_progress")?.activeForm;
    const doing = reply?.isThinking ? "Thinking" : reply?.preparing ? `Preparing ${reply.preparing}` : inHand;
    const tasks = agent.runtime.tasks.list().filter(({ status }) => status === "running");
    const waiting = (label: string, content: Content): string =>
      `${muted(`↳ ${label}:`)} ${printable(oneLine(textOf(content), stage.columns))}`;
    const sections = [
      this.activity.render(),
      [...this.spinner.render(doing, agent.busy), ...(unfinished ? renderTodos(todos, stage) : [])],
      tasks.slice(-stage.limits.listRows).map((task) => this.activity.renderTask(task)),
      [
        ...agent.session.steering.map(({ content }) => waiting("steering", content)),
        ...agent.queued
          .filter(({ uuid = "" }) => !this.echoed.has(uuid))
          .map(({ content }) => waiting("queued", content)),
      ],
    ];
    return [...rows, ...sections.flatMap((section) => (section.length > 0 ? ["", ...section] : []))];
  }

  private entry(entry: Entry): void {
    // /compact gives its own account.
    if (entry.type === "compaction" && entry.trigger === "manual") return;
    if (entry.type === "assistant" && !entry.purpose && this.reply) this.endReply();
    else if (!this.echoed.has(entry.uuid)) this.print(entry);
  }

  private print(entry: Entry): void {
    const rows = renderEntry(entry, this.stage, this.stage.verbose);
    this.stage.print(rows, { tight: isResult(entry) && rows.length === 1 });
  }

  private endReply(): void {
    this.reply?.endBlock();
    this.reply = undefined;
  }

  private turnEnded({ end }: TurnResult): void {
    this.endReply();
    if (end.reason === "completed") return;
    this.notice(end.reason === "interrupted" ? "warning" : "error", end.message);
  }
}
