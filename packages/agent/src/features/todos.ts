import { todosOf, todoWriteTool } from "@rein/tools/todo-write";
import type { Feature } from "../feature.ts";

export function todosFeature(): Feature {
  const tools = [todoWriteTool()];
  return {
    tools: () => tools,
    afterCompaction(session) {
      const todos = todosOf(session);
      if (todos.every(({ status }) => status === "completed")) return;
      const lines = todos.map(({ status, content }) => `- [${status}] ${content}`);
      session.remind({ kind: "todos", role: "user", text: `Your checklist:\n${lines.join("\n")}` });
    },
  };
}
