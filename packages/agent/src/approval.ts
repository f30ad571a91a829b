import {
  abortable,
  type HookOutcome,
  type PermissionAnswer,
  type ToolCall,
  ToolError,
  TurnEnd,
  type Verdict,
} from "@rein/core";
import type { Conversation } from "./conversation.ts";

export class Denied extends ToolError {}

export interface ApprovalScope {
  session: Conversation;
  signal: AbortSignal;
  /** Whatever would need a question is denied. */
  unattended?: boolean;
  /** Validates input that a hook or a person rewrote. */
  revise(input: Record<string, unknown>): ToolCall;
}

/** PreToolUse, the rules, then a question if one is due. Gives the call that may run, or throws Denied. */
export async function approve(proposed: ToolCall, scope: ApprovalScope): Promise<ToolCall> {
  const { session, signal } = scope;
  const { hooks, permissions } = session.runtime;
  let call = proposed;
  let hookSays: HookOutcome["permission"];
  let hookAnswered = false;

  if (hooks.listensTo("PreToolUse")) {
    const outcome = await hooks.fire("PreToolUse", {}, { session, signal, call });
    relayHooks(outcome, session);
    if (outcome.block !== undefined) throw new Denied(`A PreToolUse hook blocked this call: ${outcome.block}`);
    if (outcome.updatedInput) call = scope.revise(outcome.updatedInput);
    hookSays = outcome.permission;
    hookAnswered = hookSays?.behavior === "allow" && outcome.updatedInput !== undefined;
  }

  const verdict = await permissions.judge(call, session, hookSays?.behavior);
  if (verdict.behavior === "deny") throw new Denied(`Permission denied. ${verdict.reason}`);
  if (verdict.behavior === "allow") return call;
  if (hookAnswered && call.tool.access(call.input, session).kind === "interactive") return call;

  const reason = (hookSays?.behavior === "ask" && hookSays.reason) || verdict.reason;
  const { answer, byPerson } = await ask(call, { ...verdict, reason }, scope);
  if (answer.behavior === "deny") {
    if (answer.interrupt) session.halt(new TurnEnd("interrupted", "Stopped at a refused tool call."));
    throw new Denied(answer.message || "The user refused this call. Do not try it another way.");
  }
  if (answer.updatedPermissions?.length) await permissions.apply(answer.updatedPermissions, session);
  if (!answer.updatedInput || Bun.deepEquals(answer.updatedInput, call.input)) return call;

  // A rewritten call is a new call: no deny rule may cover it, and a hook cannot turn it into one that needs a person.
  const revised = scope.revise(answer.updatedInput);
  const second = await permissions.judge(revised, session, "allow");
  if (second.behavior === "deny" || (second.needsPerson && !byPerson)) {
    throw new Denied(`Permission denied. ${second.reason}`);
  }
  return revised;
}

async function ask(
  call: ToolCall,
  verdict: Verdict,
  { session, signal, unattended }: ApprovalScope,
): Promise<{ answer: PermissionAnswer; byPerson?: boolean }> {
  const { hooks, host } = session.runtime;
  const unanswered = `This call needs approval, and nobody can be asked in this run. ${verdict.reason}`;
  if (unattended || session.mode === "dontAsk") throw new Denied(unanswered);

  if (hooks.listensTo("PermissionRequest")) {
    const fields = { permission_suggestions: verdict.suggestions };
    const outcome = await hooks.fire("PermissionRequest", fields, { session, signal, call });
    relayHooks(outcome, session);
    if (outcome.answer?.behavior === "deny" || (outcome.answer && !verdict.needsPerson))
      return { answer: outcome.answer };
  }
  if (!host.requestPermission) throw new Denied(unanswered);

  signal.throwIfAborted();
  const title = call.tool.title(call.input, session);
  const diff = await call.tool.preview?.(call.input, session);
  const question = host.requestPermission({ call, session, verdict, title, diff }, signal);
  return { answer: await abortable(question, signal), byPerson: true };
}

/** Acts on what every tool event's hooks can do: add context, and end the turn. */
export function relayHooks({ context, stop }: HookOutcome, session: Conversation): void {
  for (const text of context) session.remind({ kind: "hook", role: "user", text });
  if (stop !== undefined) session.halt(new TurnEnd("hook_stopped", stop));
}
