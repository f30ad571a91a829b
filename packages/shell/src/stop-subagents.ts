import type { Agent } from "@rein/agent/agent";

/** Stops every background subagent, for a client whose only way to stop work is an interrupt. */
export function stopSubagents({ runtime: { tasks } }: Agent): void {
  for (const task of tasks.list()) if (task.kind === "agent") void tasks.stop(task.id);
}
