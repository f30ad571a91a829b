import { defuseTags, messageOf, type Session, type Task, type TaskSpec, type Tasks } from "@rein/core";

export class TaskList implements Tasks {
  private readonly tasks = new Map<string, { task: Task; settled: Promise<void> }>();

  add(spec: TaskSpec): void {
    const task: Task = { ...spec, status: "running", startedAt: Date.now() };
    const settled = spec.done
      .catch((error) => ({ status: "failed" as const, report: messageOf(error) }))
      .then((end) => this.settle(Object.assign(task, end)));
    this.tasks.set(task.id, { task, settled });
    task.owner.emit({ type: "task", task });
  }

  list(): readonly Task[] {
    return Array.from(this.tasks.values(), ({ task }) => task);
  }

  async stop(id: string): Promise<Task | undefined> {
    const found = this.tasks.get(id);
    if (found?.task.status === "running") found.task.stop();
    await found?.settled;
    return found?.task;
  }

  async stopOwnedBy(owner: Session): Promise<void> {
    await Promise.all(this.list().map((task) => task.owner === owner && this.stop(task.id)));
  }

  /** Resolves when one of `owner`'s running subagents ends; undefined if it has none. */
  nextAgentEnd(owner: Session): Promise<void> | undefined {
    const running = [...this.tasks.values()].filter(
      ({ task }) => task.owner === owner && task.kind === "agent" && task.status === "running",
    );
    return running.length > 0 ? Promise.race(running.map(({ settled }) => settled)) : undefined;
  }

  private settle(task: Task): void {
    const { id, description, status, outputFile, report = "" } = task;
    const text = defuseTags(
      `Background task ${id} (${description}) ${status}. Its output is in ${outputFile}.\n${report}`,
    );
    task.owner.remind({ kind: "task", role: "user", text: text.trim() }, { wake: status !== "stopped" });
    task.owner.emit({ type: "task", task });
  }
}
