import { defineTool, type Session, type Tool } from "@rein/core";
import * as z from "zod";
import description from "./prompts/todo-write.md" with { type: "text" };

const todoSchema = z.object({
  content: z.string().min(1),
  status: z.enum(["pending", "in_progress", "completed"]),
  activeForm: z.string().optional().describe('Shown while it runs: "Fixing the parser"'),
});

export type Todo = z.infer<typeof todoSchema>;

export function todosOf(session: Session): Todo[] {
  return (session.transcript.state("todos") as Todo[] | undefined) ?? [];
}

function progress(todos: Todo[]): string {
  return `${todos.filter(({ status }) => status === "completed").length} of ${todos.length} done`;
}

export function todoWriteTool(): Tool {
  return defineTool({
    name: "TodoWrite",
    description,
    input: z.object({ todos: z.array(todoSchema) }),
    access: () => ({ kind: "internal" }),
    title: ({ todos }) => progress(todos),
    run({ todos }, { session }) {
      const oldTodos = todosOf(session);
      session.record({ type: "state", key: "todos", value: todos });
      return { oldTodos, newTodos: todos };
    },
    render: ({ newTodos }) => `Checklist saved: ${progress(newTodos)}.`,
  });
}

/** Shows the model its checklist again, unless all of it is done. */
export function remindOfTodos(session: Session): void {
  const todos = todosOf(session);
  if (todos.every(({ status }) => status === "completed")) return;
  const lines = todos.map(({ status, content }) => `- [${status}] ${content}`);
  session.remind({ kind: "todos", role: "user", text: `Your checklist:\n${lines.join("\n")}` });
}
