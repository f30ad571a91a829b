import {
  type HookOutcome,
  isMcpName,
  type JsonObject,
  messageOf,
  oneLine,
  parseShallowJson,
  permissionAnswerSchema,
} from "@rein/core";
import { isJsonObject } from "@rein/settings";
import * as z from "zod";
import { HOOK_EVENTS } from "./events.ts";
import type { Hook, RawResult } from "./handler.ts";

/** What one hook decided. */
export interface Decision extends HookOutcome {
  /** For the person, not the model. */
  message?: string;
  /** Why it decided nothing. */
  error?: string;
}

const outputSchema = z.object({
  continue: z.boolean().nullish(),
  stopReason: z.string().nullish(),
  systemMessage: z.string().nullish(),
  decision: z.enum(["block", "approve", "allow"]).nullish(),
  reason: z.string().nullish(),
  hookSpecificOutput: z
    .looseObject({
      hookEventName: z.string().optional(),
      additionalContext: z.string().nullish(),
      permissionDecision: z.enum(["allow", "deny", "ask", "defer"]).nullish(),
      permissionDecisionReason: z.string().nullish(),
      updatedInput: z.record(z.string(), z.unknown()).nullish(),
      decision: permissionAnswerSchema().nullish(),
    })
    .nullish(),
});

/** An interpreter that cannot find its script exits 2, which would otherwise keep the agent working for nothing. */
const MISSING_SCRIPT = /no such file|can't open/i;

export function interpret(hook: Hook, raw: RawResult, input: JsonObject): Decision {
  const { event, handler } = hook;
  const stdout = raw.stdout.trim();
  const stderr = raw.stderr.trim();
  const isJson = stdout.startsWith("{") && stdout.endsWith("}");
  let decision: Decision = { context: [], specific: [] };
  let error = raw.failure;

  if (isJson) {
    try {
      decision = fromJson(parseShallowJson(stdout), event, input);
    } catch (problem) {
      error = `its JSON is not valid: ${problem instanceof z.ZodError ? z.prettifyError(problem) : messageOf(problem)}`;
    }
  } else if (raw.exitCode === 0 && stdout) {
    if (HOOK_EVENTS[event]?.stdoutIsContext) decision.context.push(stdout);
    if (event === "WorktreeCreate") decision.specific.push({ worktreePath: stdout.split("\n").at(-1)?.trim() });
  }

  const missing =
    !stdout && MISSING_SCRIPT.test(stderr) && (event.endsWith("Stop") || (event === "UserPromptSubmit" && hook.plugin));
  if (raw.exitCode === 2 && !missing) {
    const answer = decision.answer?.behavior === "deny" ? decision.answer : undefined;
    return { ...decision, permission: undefined, answer, block: decision.block || stderr || "It gave no reason." };
  }
  if (raw.exitCode && !isJson)
    error ??= `it exited with status ${raw.exitCode}${stderr && `: ${oneLine(stderr, 300)}`}`;
  if (!error) return decision;
  // A pull must not switch off a guard, so the person stands in for it.
  if (raw.withheld && event === "PreToolUse")
    decision.permission = { behavior: "ask", reason: `A hook could not check this call: ${error}` };
  if (event !== "WorktreeCreate" && (handler.onFailure !== "block" || event.endsWith("Stop")))
    return { ...decision, error };
  const block = `The hook failed: ${error}`;
  return event === "PermissionRequest"
    ? { ...decision, answer: { behavior: "deny", message: block } }
    : { ...decision, block };
}

function fromJson(json: unknown, event: string, input: JsonObject): Decision {
  const output = outputSchema.parse(json);
  const own = output.hookSpecificOutput ?? {};
  if ((own.hookEventName ?? event) !== event) throw new Error(`hookEventName must be "${event}"`);

  const decision: Decision = {
    context: own.additionalContext ? [own.additionalContext] : [],
    specific: [own],
    message: output.systemMessage ?? undefined,
    block: output.decision === "block" ? output.reason || "It gave no reason." : undefined,
    stop: output.continue === false ? output.stopReason || "A hook ended the turn." : undefined,
  };
  if (event === "PermissionRequest") decision.answer = own.decision ?? undefined;
  if (event === "PostToolUse")
    decision.updatedOutput = fitOutput(own.updatedToolOutput ?? own.updatedMCPToolOutput, input);
  if (event !== "PreToolUse") return decision;

  const verdict = own.permissionDecision ?? (output.decision && output.decision !== "block" ? "allow" : undefined);
  const reason = own.permissionDecisionReason ?? output.reason ?? undefined;
  if (verdict === "deny") decision.block = reason || "It gave no reason.";
  else if (verdict) decision.permission = { behavior: verdict === "allow" ? "allow" : "ask", reason };
  return { ...decision, updatedInput: own.updatedInput ?? undefined };
}

function fitOutput(replacement: unknown, { tool_name: name, tool_response: original }: JsonObject): unknown {
  if (replacement === undefined || replacement === null) return undefined;
  if (isMcpName(String(name))) return replacement;
  const fitted = overlay(original, replacement);
  if (fitted === undefined) throw new Error(`updatedToolOutput does not have the shape of ${name}'s tool_response`);
  return fitted;
}

/** `replacement` over `original`, or undefined if they are not the same kind of thing. */
function overlay(original: unknown, replacement: unknown): unknown {
  if (original === undefined || original === null) return replacement;
  if (!isJsonObject(original) || !isJsonObject(replacement)) {
    return typeof original === typeof replacement && Array.isArray(original) === Array.isArray(replacement)
      ? replacement
      : undefined;
  }
  const fields = Object.entries(replacement).map(([key, value]) => [key, overlay(original[key], value)] as const);
  const fits = fields.some(([key]) => key in original) && fields.every(([, value]) => value !== undefined);
  return fits ? { ...original, ...Object.fromEntries(fields) } : undefined;
}

/** In the hooks' own order, whichever finished first: the strictest verdict wins, and the last rewrite. */
export function merge(decisions: readonly Decision[]): HookOutcome {
  const all = <Key extends keyof Decision>(key: Key): NonNullable<Decision[Key]>[] =>
    decisions.flatMap((decision) => (decision[key] === undefined ? [] : [decision[key] as NonNullable<Decision[Key]>]));
  const permissions = all("permission");
  const answers = all("answer");
  return {
    block: all("block").join("\n") || undefined,
    stop: all("stop").join("\n") || undefined,
    permission: permissions.find(({ behavior }) => behavior === "ask") ?? permissions.at(-1),
    answer: answers.find(({ behavior }) => behavior === "deny") ?? answers.at(-1),
    updatedInput: all("updatedInput").at(-1),
    updatedOutput: all("updatedOutput").at(-1),
    context: all("context").flat(),
    specific: all("specific").flat(),
  };
}
