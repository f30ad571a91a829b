import { type AgentEvent, oneLine, plural, printable, type Session, type Task } from "@rein/core";
import type { Stage } from "../stage.ts";
import { dotted, duration } from "../text/layout.ts";
import { accent, muted } from "../text/style.ts";
import { outputLines, renderOutput, toolHeading, toolName } from "./blocks.ts";

interface RunningCall {
  name: string;
  title: string;
  startedAt: number;
  output: string;
}

/** The calls that are running, and what each subagent is doing. */
export class Activity {
  private readonly calls = new Map<string, RunningCall>();
  /** By the id of the call that started the subagent. */
  private readonly subagents = new Map<string, { calls: number; latest: string; retry?: string }>();

  constructor(private readonly stage: Stage) {}

  take(event: AgentEvent, { subagent }: Session): void {
    if (subagent) {
      if (event.type === "turn_end") this.subagents.delete(subagent.toolUseId);
      const progress = this.subagents.get(subagent.toolUseId) ?? { calls: 0, latest: "" };
      if (event.type === "tool_start") {
        this.subagents.set(subagent.toolUseId, {
          calls: progress.calls + 1,
          latest: `${toolName(event.name)} ${event.title}`,
        });
      } else if (event.type === "retry") {
        this.subagents.set(subagent.toolUseId, { ...progress, retry: `Retry ${event.attempt} of ${event.maxRetries}` });
      } else if (event.type === "stream") progress.retry = undefined;
    } else if (event.type === "tool_start") {
      this.calls.set(event.toolUseId, { name: event.name, title: event.title, startedAt: Date.now(), output: "" });
    } else if (event.type === "tool_progress") {
      const call = this.calls.get(event.toolUseId);
      if (call) call.output = (call.output + event.text).slice(-this.stage.limits.liveOutputChars);
    } else if (event.type === "entry" && event.outcome) {
      this.calls.delete(event.outcome.result.tool_use_id);
    } else if (event.type === "status" || event.type === "turn_end") {
      // A call that the model did not make, such as a skill's, ends without an entry.
      if (event.type === "turn_end" || event.status === "requesting") this.calls.clear();
    }
  }

  titleOf(toolUseId: string): string | undefined {
    return this.calls.get(toolUseId)?.title;
  }

  render(full = false): string[] {
    const { stage } = this;
    const { toolPreviewLines } = stage.limits;
    return [...this.calls].flatMap(([id, call]) => {
      const elapsed = Date.now() - call.startedAt;
      const note = dotted(muted(duration(elapsed)), call.name === "Bash" && muted("Ctrl+B to background"));
      const heading = toolHeading(accent("○"), call, elapsed < 2000 ? "" : note, stage);
      if (full) return [heading, ...renderOutput(outputLines(call.output), stage)];
      const recent = outputLines(call.output.slice(-stage.columns * toolPreviewLines * 4)).slice(-toolPreviewLines);
      return [heading, ...renderOutput([...recent, ...this.progressOf(id)], stage, toolPreviewLines)];
    });
  }

  renderTask(task: Task): string {
    const title = printable(oneLine(task.description, this.stage.columns));
    return `${accent("◌")} ${dotted(title, ...this.progressOf(task.toolUseId ?? "").map(muted))}`;
  }

  private progressOf(toolUseId: string): string[] {
    const progress = this.subagents.get(toolUseId);
    if (!progress) return [];
    return [
      `${plural(progress.calls, "call")} · ${printable(oneLine(progress.retry ?? progress.latest, this.stage.columns))}`,
    ];
  }
}
