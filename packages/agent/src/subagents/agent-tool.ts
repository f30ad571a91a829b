import { defineTool, EFFORTS, type TextBlock, type Tool, type ToolContext, textOf, type Usage } from "@rein/core";
import * as z from "zod";
import description from "./prompts/tool.md" with { type: "text" };

const input = z.object({
  description: z.string().describe("3-5 words"),
  prompt: z.string().trim().min(1),
  subagent_type: z.string().optional(),
  model: z.string().optional().describe("haiku, sonnet or opus"),
  effort: z.enum(EFFORTS).optional(),
  run_in_background: z.boolean().optional().describe("Return at once; you are told when it ends"),
  isolation: z.enum(["worktree"]).optional().describe("Work in a git worktree of its own"),
});

export type Delegation = z.infer<typeof input> & { fromSkill?: boolean };

export interface Finished {
  status: "completed";
  agentId: string;
  agentType: string;
  prompt: string;
  content: TextBlock[];
  resolvedModel: string;
  totalToolUseCount: number;
  totalDurationMs: number;
  totalTokens: number;
  usage: Usage;
  worktreePath?: string;
}

export interface Launched {
  status: "async_launched";
  agentId: string;
  description: string;
  prompt: string;
  outputFile: string;
  resolvedModel: string;
}

export function agentTool(
  fullName: (type: string) => string,
  delegate: (task: Delegation, context: ToolContext) => Promise<Finished | Launched>,
): Tool {
  return defineTool({
    name: "Agent",
    description,
    input,
    concurrent: true,
    normalize: (task) => (task.subagent_type ? { ...task, subagent_type: fullName(task.subagent_type) } : task),
    access: (task) => ({ kind: "internal", subject: task.subagent_type ?? "general-purpose" }),
    title: (task) => (task.subagent_type ? `${task.subagent_type}: ${task.description}` : task.description),
    run: delegate,
    render: (output) =>
      output.status === "completed"
        ? textOf(output.content)
        : `Started as background task ${output.agentId}. You will be told when it ends; do not poll or repeat its work.`,
  });
}
