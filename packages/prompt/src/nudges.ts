import { type Attachment, type ContextUsage, fillTemplate, plural } from "@rein/core";
import type { Limits } from "@rein/settings";
import { localClock } from "./environment.ts";
import memoryUpdate from "./texts/memory-update.md" with { type: "text" };
import serialCalls from "./texts/serial-calls.md" with { type: "text" };
import staleTodos from "./texts/stale-todos.md" with { type: "text" };

const LOOKUP_TOOLS = new Set(["Read", "Grep", "Glob", "WebFetch", "WebSearch"]);

function nudge(kind: string, text: string): Attachment {
  return { kind, role: "system", text: text.trim() };
}

/** Counts what one conversation does, and says when a reminder is due. Each backs off, so that none becomes noise. */
export class Nudges {
  #serialRounds = 0;
  #serialReminders = 0;
  /** Undefined while the todo list has nothing open. */
  #roundsSinceTodos: number | undefined;
  #callsSinceNotes = 0;
  #tokensAtNotes = 0;

  constructor(private toldTimeAt: number) {}

  todosWritten(hasOpenItems: boolean): void {
    this.#roundsSinceTodos = hasOpenItems ? 0 : undefined;
  }

  compacted(): void {
    this.#tokensAtNotes = 0;
    this.#callsSinceNotes = 0;
  }

  afterRound(toolNames: readonly string[], limits: Limits): (Attachment | undefined)[] {
    this.#callsSinceNotes += toolNames.length;
    return [this.#serialCalls(toolNames, limits), this.#staleTodos(limits)];
  }

  memoryUpdate(directory: string, { tokens, nearCompaction }: ContextUsage, limits: Limits): Attachment | undefined {
    // A compaction may come before the usual mark, in a small window for one.
    if (tokens < limits.memoryUpdateTokens && !nearCompaction) return undefined;
    if (this.#callsSinceNotes < limits.memoryUpdateToolCalls) return undefined;
    if (this.#tokensAtNotes > 0 && tokens < this.#tokensAtNotes + limits.memoryUpdateGrowthTokens) return undefined;
    this.#callsSinceNotes = 0;
    this.#tokensAtNotes = tokens;
    return nudge("memory-update", fillTemplate(memoryUpdate, { directory }));
  }

  timeElapsed(now: number, limits: Limits): Attachment | undefined {
    const elapsed = now - this.toldTimeAt;
    if (elapsed < limits.elapsedReminderMs) return undefined;
    this.toldTimeAt = now;
    const { date, time } = localClock(now);
    return nudge("time-elapsed", `About ${duration(elapsed)} passed. It is now ${date} ${time}.`);
  }

  #serialCalls(toolNames: readonly string[], limits: Limits): Attachment | undefined {
    const lone = toolNames.length === 1 && LOOKUP_TOOLS.has(toolNames[0] ?? "");
    this.#serialRounds = lone ? this.#serialRounds + 1 : 0;
    const count = limits.serialCallRounds * 4 ** this.#serialReminders;
    if (this.#serialRounds < count) return undefined;
    this.#serialRounds = 0;
    this.#serialReminders++;
    return nudge("serial-calls", fillTemplate(serialCalls, { count }));
  }

  #staleTodos(limits: Limits): Attachment | undefined {
    if (this.#roundsSinceTodos === undefined || this.#roundsSinceTodos++ < limits.staleTodoRounds) return undefined;
    this.#roundsSinceTodos = undefined;
    return nudge("stale-todos", staleTodos);
  }
}

function duration(milliseconds: number): string {
  const minutes = Math.round(milliseconds / 60_000);
  if (minutes < 120) return plural(minutes, "minute");
  return minutes < 48 * 60 ? plural(Math.round(minutes / 60), "hour") : plural(Math.round(minutes / 1440), "day");
}
