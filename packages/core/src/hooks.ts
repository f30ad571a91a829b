import type { PluginOrigin } from "./extensions.ts";
import type { JsonObject } from "./messages.ts";
import type { Behavior, PermissionAnswer } from "./permissions.ts";
import type { Session } from "./session.ts";
import type { ToolCall } from "./tool.ts";

/** What all the hooks of one event decided, merged in a fixed order. */
export interface HookOutcome {
  /** Why the action is blocked: exit 2, `decision: "block"` or a PreToolUse denial. */
  block?: string;
  /** Why the turn must end: `continue: false`. */
  stop?: string;
  /** PreToolUse's decision, short of a denial. */
  permission?: { behavior: Exclude<Behavior, "deny">; reason?: string };
  /** PermissionRequest's answer. */
  answer?: PermissionAnswer;
  updatedInput?: JsonObject;
  /** Already checked against the shape of the original output. */
  updatedOutput?: unknown;
  /** Text for the model. */
  context: string[];
  /** Each hook's `hookSpecificOutput`, for the events that have fields of their own. */
  specific: JsonObject[];
}

export interface HookScope {
  session: Session;
  signal?: AbortSignal;
  /** On tool events, which take `tool_name`, `tool_input` and `tool_use_id` from it. */
  call?: ToolCall;
}

/** Hooks in the settings format, not yet validated. */
export interface HookSource {
  /** The file or skill that they came from. */
  label: string;
  hooks: unknown;
  plugin?: PluginOrigin;
}

export interface Hooks {
  /** Cheap, so that callers need not build a payload that nothing reads. */
  listensTo(event: string): boolean;
  /** `fields` are the event's own, in their wire names. */
  fire(event: string, fields: JsonObject, scope: HookScope): Promise<HookOutcome>;
  /** Adds hooks, for `session` and its subagents or else for all, until the returned function is called. */
  add(source: HookSource, session?: Session): () => void;
}
