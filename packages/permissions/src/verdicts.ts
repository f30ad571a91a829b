import type { Awaitable, Behavior, PermissionUpdate, Verdict } from "@rein/core";
import { describeRule, type Rule } from "./rule.ts";

export const allow = (reason: string): Verdict => ({ behavior: "allow", reason });
export const deny = (reason: string): Verdict => ({ behavior: "deny", reason });
export const ask = (reason: string, suggestions?: PermissionUpdate[]): Verdict => ({
  behavior: "ask",
  reason,
  ...(suggestions?.length ? { suggestions } : {}),
});

export function byRule(rule: Rule, subject: string): Verdict {
  return { behavior: rule.behavior, reason: `${subject} matches ${describeRule(rule)}.` };
}

/** Deny beats ask beats allow; among equals, the first. */
export function strictest(verdicts: readonly (Verdict | undefined)[]): Verdict | undefined {
  const first = (behavior: Behavior): Verdict | undefined => verdicts.find((one) => one?.behavior === behavior);
  return first("deny") ?? first("ask") ?? first("allow");
}

export function savingRules(toolName: string, contents: readonly (string | undefined)[]): PermissionUpdate {
  const rules = contents.map((ruleContent) => (ruleContent === undefined ? { toolName } : { toolName, ruleContent }));
  return { type: "addRules", behavior: "allow", destination: "localSettings", rules };
}

/** The two questions asked of every call. Bypass mode and hooks come between them. */
export interface Assessment {
  /** What holds in every mode: a deny, an ask rule or a critical path. */
  restriction: Verdict | undefined;
  /** Whether the call runs unasked, given that nothing restricts it. */
  permission(): Awaitable<Verdict>;
  /** Whether a hook's allow settles the question. */
  hookMayAllow(): boolean;
  /** The sandbox stands in for a bare `Bash` ask. */
  confined?: boolean;
}
