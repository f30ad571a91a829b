import type { Awaitable } from "./awaitable.ts";
import type { JsonObject } from "./messages.ts";
import type { Session } from "./session.ts";
import type { FileDiff, ToolCall } from "./tool.ts";

export const PERMISSION_MODES = ["default", "acceptEdits", "plan", "dontAsk", "bypassPermissions"] as const;
export type PermissionMode = (typeof PERMISSION_MODES)[number];
export type Behavior = "allow" | "ask" | "deny";

export type PermissionUpdate = {
  destination: "userSettings" | "projectSettings" | "localSettings" | "session" | "cliArg";
} & (
  | {
      type: "addRules" | "replaceRules" | "removeRules";
      behavior: Behavior;
      rules: { toolName: string; ruleContent?: string }[];
    }
  | { type: "setMode"; mode: PermissionMode }
  | { type: "addDirectories" | "removeDirectories"; directories: string[] }
);

export interface Verdict {
  behavior: Behavior;
  /** One sentence for people and the model, naming the rule and its file where one decided. */
  reason: string;
  /** What "always allow" would save. */
  suggestions?: PermissionUpdate[];
  /** No hook may answer this question. */
  needsPerson?: boolean;
}

export interface PermissionQuestion {
  call: ToolCall;
  session: Session;
  verdict: Verdict;
  title: string;
  diff?: FileDiff;
}

export type PermissionAnswer =
  | { behavior: "allow"; updatedInput?: JsonObject; updatedPermissions?: PermissionUpdate[] }
  /** `message` goes to the model; `interrupt` ends the turn. */
  | { behavior: "deny"; message?: string; interrupt?: boolean };

export interface Permissions {
  /** `hookSays` is the PreToolUse hooks' decision, short of a denial. In `dontAsk` the spine turns ask into deny. */
  judge(call: ToolCall, session: Session, hookSays?: "allow" | "ask"): Awaitable<Verdict>;
  /** Whether a bare deny keeps this tool out of requests. */
  hides(toolName: string): boolean;
  /** A test for absolute paths that a deny or ask rule keeps out of search results, or undefined if there is none. */
  unreadable(session: Session): Awaitable<((path: string) => boolean) | undefined>;
  /** Whether a hook's `if` rule covers this call. In doubt, it does. */
  matches(rule: string, call: ToolCall, session: Session): Awaitable<boolean>;
  apply(updates: readonly PermissionUpdate[], session: Session): Promise<void>;
  /** Allows these rules in `session` until the returned function is called, as a skill's `allowed-tools` does. */
  grant(rules: readonly string[], session: Session): () => void;
}

export interface Secrets {
  mask(text: string): string;
  /** Puts real values back into text bound for a file that now holds `original`. Throws ToolError if it cannot. */
  restore(text: string, original: string): string;
  holdsMask(text: string): boolean;
}
