import type { Session } from "./session.ts";

export type TaskStatus = "running" | "completed" | "failed" | "stopped";

/** Work that goes on beside the conversation. */
export interface TaskSpec {
  id: string;
  kind: "shell" | "agent";
  description: string;
  outputFile: string;
  /** Told when the task ends, and outlived by none of its shell tasks. */
  owner: Session;
  toolUseId?: string;
  stop(): void;
  done: Promise<{ status: Exclude<TaskStatus, "running">; report: string }>;
}

export interface Task extends TaskSpec {
  status: TaskStatus;
  startedAt: number;
  report?: string;
}

export interface Tasks {
  add(spec: TaskSpec): void;
  list(): readonly Task[];
  /** Resolves once it has ended; undefined for an unknown id. */
  stop(id: string): Promise<Task | undefined>;
}
