import type { ModelEvent } from "./model.ts";
import type { Task } from "./tasks.ts";
import type { ToolOutcome } from "./tool.ts";
import type { Entry } from "./transcript.ts";
import type { TurnResult } from "./turn.ts";

export interface HookRun {
  id: string;
  event: string;
  name: string;
  statusMessage?: string;
}

/** All that a front end can learn. Listeners also get the session, which tells a subagent's events apart. */
export type AgentEvent =
  | ModelEvent
  | { type: "turn_start" }
  | { type: "turn_end"; result: TurnResult }
  | { type: "status"; status: "requesting" | "compacting" | null }
  /** Something was added to the transcript. `outcome` comes with a tool's result. */
  | { type: "entry"; entry: Entry; outcome?: ToolOutcome }
  | { type: "tool_start"; toolUseId: string; name: string; title: string }
  | { type: "tool_progress"; toolUseId: string; text: string }
  | { type: "notice"; level: "info" | "warning" | "error"; text: string }
  | { type: "hook_start"; hook: HookRun }
  | { type: "hook_end"; hook: HookRun; outcome: string; exitCode?: number; stdout: string; stderr: string }
  | { type: "task"; task: Task }
  /** The mode, model, effort or queue changed. */
  | { type: "changed" }
  /** Another conversation, or another branch of this one, is now current. */
  | { type: "reset" };
