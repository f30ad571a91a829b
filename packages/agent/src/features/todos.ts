import { remindOfTodos, todoWriteTool } from "@rein/tools/todo-write";
import type { Feature } from "../feature.ts";

export function todosFeature(): Feature {
  const tools = [todoWriteTool()];
  return { tools: () => tools, afterCompaction: remindOfTodos };
}
