export interface HookEvent {
  /** The input field that a group's matcher tests. Without one the matcher is ignored. */
  matchOn?: string;
  /** Exit 2 and `decision: "block"` are acted on, and not merely shown. */
  blocks?: boolean;
  /** Plain standard output is text for the model. */
  stdoutIsContext?: boolean;
  /** It gets `CLAUDE_ENV_FILE`. */
  setsEnvironment?: boolean;
  /** The person is waiting at the keyboard, so the default timeout is the short one. */
  quick?: boolean;
  /** The event's own input fields, as `rein hooks test` sends them. */
  sample: Record<string, unknown>;
}

const call = { tool_name: "Bash", tool_input: { command: "echo hello" }, tool_use_id: "toolu_sample" };
const stop = { stop_hook_active: false, last_assistant_message: "Done." };
const subagent = { agent_id: "a1", agent_type: "general-purpose" };

/** Every event that rein fires. */
export const HOOK_EVENTS: Record<string, HookEvent> = {
  Setup: { matchOn: "trigger", stdoutIsContext: true, setsEnvironment: true, sample: { trigger: "init" } },
  SessionStart: { matchOn: "source", stdoutIsContext: true, setsEnvironment: true, sample: { source: "startup" } },
  SessionEnd: { matchOn: "reason", sample: { reason: "other" } },
  UserPromptSubmit: { blocks: true, stdoutIsContext: true, quick: true, sample: { prompt: "fix the failing test" } },
  UserPromptExpansion: {
    matchOn: "command_name",
    blocks: true,
    stdoutIsContext: true,
    sample: { command_name: "commit", command_args: "", prompt: "/commit", expansion_type: "slash_command" },
  },
  PreToolUse: { matchOn: "tool_name", blocks: true, sample: call },
  PermissionRequest: { matchOn: "tool_name", sample: call },
  PostToolUse: {
    matchOn: "tool_name",
    blocks: true,
    sample: { ...call, tool_response: { stdout: "hello", stderr: "", interrupted: false } },
  },
  PostToolUseFailure: { matchOn: "tool_name", blocks: true, sample: { ...call, error: "Exit code 1" } },
  PostToolBatch: { blocks: true, sample: { tool_calls: [{ ...call, tool_response: "hello" }] } },
  Stop: { blocks: true, sample: stop },
  StopFailure: { matchOn: "error", sample: { error: "rate_limit" } },
  Interrupt: { sample: { source: "user", reason: "stop" } },
  SubagentStart: { matchOn: "agent_type", sample: subagent },
  SubagentStop: { matchOn: "agent_type", blocks: true, sample: { ...stop, ...subagent } },
  PreCompact: {
    matchOn: "trigger",
    blocks: true,
    stdoutIsContext: true,
    sample: { trigger: "manual", custom_instructions: null },
  },
  PostCompact: { matchOn: "trigger", sample: { trigger: "manual", compact_summary: "The work so far." } },
  Notification: {
    matchOn: "notification_type",
    sample: { notification_type: "idle_prompt", message: "rein is waiting for you" },
  },
  ConfigChange: { matchOn: "source", sample: { source: "user_settings" } },
  CwdChanged: { setsEnvironment: true, sample: { old_cwd: "/", new_cwd: "/tmp" } },
  WorktreeCreate: { blocks: true, sample: { name: "sample" } },
  WorktreeRemove: { sample: { worktree_path: "/nonexistent/sample" } },
  ElicitationResult: {
    matchOn: "mcp_server_name",
    blocks: true,
    sample: { mcp_server_name: "sample", action: "accept" },
  },
  Elicitation: { matchOn: "mcp_server_name", blocks: true, sample: { mcp_server_name: "sample", message: "Name?" } },
};
