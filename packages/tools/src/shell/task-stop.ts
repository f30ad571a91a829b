import { defineTool, type Tasks, type Tool, ToolError } from "@rein/core";
import * as z from "zod";
import description from "./task-stop.md" with { type: "text" };

export function taskStopTool(tasks: Tasks): Tool {
  return defineTool({
    name: "TaskStop",
    description,
    // `shell_id` is the older name, which is accepted but not advertised.
    input: z.object({ task_id: z.string().optional(), shell_id: z.string().optional() }),
    jsonSchema: { type: "object", properties: { task_id: { type: "string" } }, required: ["task_id"] },
    access: () => ({ kind: "internal" }),
    title: (input) => input.task_id ?? input.shell_id ?? "",
    async run(input) {
      const id = input.task_id ?? input.shell_id ?? "";
      const running = tasks.list().flatMap((task) => (task.status === "running" ? [task.id] : []));
      const task = await tasks.stop(id);
      if (!task) throw new ToolError(`There is no task "${id}". Running tasks: ${running.join(", ") || "none"}.`);
      return {
        message: running.includes(id) ? `Stopped task ${id}.` : `Task ${id} had already ended: ${task.status}.`,
        task_id: id,
        task_type: task.kind === "shell" ? "local_bash" : "local_agent",
        command: task.description,
      };
    },
    render: ({ message }) => message,
  });
}
