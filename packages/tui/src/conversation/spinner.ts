import { type AgentEvent, oneLine, printable } from "@rein/core";
import type { Stage } from "../stage.ts";
import { duration } from "../text/layout.ts";
import { accent, muted, yellow } from "../text/style.ts";

const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const VERBS = ["Working"];

/** The line that says a turn is running, for how long, and what it waits for. */
export class Spinner {
  private startedAt?: number;
  private verb = "";
  private compacting = false;
  private retry?: { at: number; count: string };
  private readonly hooks = new Map<string, { label: string; startedAt: number }>();
  private nextFrame?: Timer;

  constructor(private readonly stage: Stage) {}

  take(event: AgentEvent): void {
    if (event.type === "turn_start") {
      const { mode, verbs = [] } = this.stage.config.settings.spinnerVerbs ?? {};
      const choices = mode === "replace" && verbs.length > 0 ? verbs : [...VERBS, ...verbs];
      this.verb = choices[Math.floor(Math.random() * choices.length)] ?? "";
      this.startedAt = Date.now();
    } else if (event.type === "turn_end") {
      this.startedAt = this.retry = undefined;
      this.compacting = false;
    } else if (event.type === "status") this.compacting = event.status === "compacting";
    else if (event.type === "retry") {
      this.retry = { at: Date.now() + event.delayMs, count: `${event.attempt} of ${event.maxRetries}` };
    } else if (event.type === "stream") this.retry = undefined;
    else if (event.type === "hook_end") this.hooks.delete(event.hook.id);
    else if (event.type === "hook_start") {
      const label = event.hook.statusMessage ?? `Running a ${event.hook.event} hook`;
      this.hooks.set(event.hook.id, { label, startedAt: Date.now() });
    }
  }

  /** Each drawing asks for the next, so nothing ticks while the spinner is off the screen. */
  render(doing: string | undefined, isBusy: boolean): string[] {
    // A prompt that waits for a SessionStart hook has no turn yet.
    const startedAt = this.startedAt ?? (isBusy ? this.hooks.values().next().value?.startedAt : undefined);
    if (startedAt === undefined) return [];
    const { screen, limits } = this.stage;
    this.nextFrame ??= setTimeout(() => {
      this.nextFrame = undefined;
      screen.update();
    }, limits.spinnerFrameMs);

    const elapsed = Date.now() - startedAt;
    const frame = FRAMES.charAt(Math.floor(elapsed / limits.spinnerFrameMs) % FRAMES.length);
    const label = printable(oneLine(this.waitingFor() ?? doing ?? this.verb, this.stage.columns >> 1));
    return [`${(this.retry ? yellow : accent)(`${frame} ${label}…`)} ${muted(`${duration(elapsed)} · Esc to stop`)}`];
  }

  private waitingFor(): string | undefined {
    const { retry } = this;
    if (!retry) return this.compacting ? "Compacting" : [...this.hooks.values()].at(-1)?.label;
    const wait = retry.at - Date.now();
    return `Retry ${retry.count}${wait > 0 ? ` in ${duration(wait + 999)}` : ""}`;
  }
}
