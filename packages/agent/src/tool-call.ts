import {
  type Content,
  type FileDiff,
  type JsonObject,
  lazy,
  mapText,
  messageOf,
  type Secrets,
  type Tool,
  type ToolCall,
  ToolError,
  type ToolOutcome,
  type ToolResultBlock,
  type ToolUseBlock,
} from "@rein/core";
import { approve, Denied, relayHooks } from "./approval.ts";
import type { Conversation } from "./conversation.ts";
import { parseInput, refuseUnknownParameters } from "./tool-input.ts";
import { listedTools, toolNamed } from "./toolbox.ts";

export interface CallScope {
  session: Conversation;
  signal: AbortSignal;
  /** `unattended` never asks; `person` is a call that the user typed, which needs no approval. */
  madeBy?: "unattended" | "person";
  /** Why the call's arguments could not be read. */
  malformed?: string;
}

/**
 * The one path of a tool call, whoever makes it:
 * validate, PreToolUse, permission, run, mask, PostToolUse, cap. It never throws: a failure is an error result.
 */
export async function callTool(use: ToolUseBlock, scope: CallScope): Promise<ToolOutcome> {
  const { session, signal, madeBy } = scope;
  const heading = { name: use.name, title: "" };
  const result = { type: "tool_result", tool_use_id: use.id } as const;
  try {
    signal.throwIfAborted();
    if (scope.malformed) throw new ToolError(`The arguments could not be read: ${scope.malformed}`);
    const named = findTool(use.name, session);
    refuseUnknownParameters(named, use.input);
    const proposed = validate(use.id, named, use.input, session);
    heading.name = proposed.tool.name;
    heading.title = proposed.tool.title(proposed.input, session);
    session.emit({ type: "tool_start", toolUseId: use.id, ...heading });

    const revise = (input: JsonObject): ToolCall => validate(use.id, proposed.tool, input, session);
    const unattended = madeBy === "unattended";
    const call = madeBy === "person" ? proposed : await approve(proposed, { session, signal, unattended, revise });
    signal.throwIfAborted();

    const { content, ...shown } = await run(call, scope);
    const whole: ToolResultBlock = { ...result, content };
    return {
      ...heading,
      ...shown,
      input: use.input,
      result: call.tool.boundsOutput ? whole : session.context.cap(whole),
    };
  } catch (error) {
    const content = session.runtime.secrets.mask(failureText(error, signal));
    const failed = session.context.cap({ ...result, content, is_error: true });
    return { ...heading, input: use.input, result: failed, denied: error instanceof Denied };
  }
}

function findTool(name: string, session: Conversation): Tool {
  const tool = toolNamed(session.runtime, session, name);
  if (tool) return tool;
  const names = listedTools(session.runtime, session).map((listed) => listed.name);
  throw new ToolError(`There is no tool named ${name}. The tools are: ${names.join(", ") || "none"}.`);
}

function validate(id: string, tool: Tool, raw: JsonObject, session: Conversation): ToolCall {
  const input = parseInput(tool, raw);
  const target = tool.redirect?.(input);
  if (target) return validate(id, findTool(target.name, session), target.input, session);
  return { id, tool, input: tool.normalize?.(input, session) ?? input };
}

async function run(
  call: ToolCall,
  scope: CallScope,
): Promise<Pick<ToolOutcome, "output" | "diff"> & { content: Content }> {
  const { session, signal } = scope;
  const { runtime } = session;
  const { secrets, hooks } = runtime;
  const { id: toolUseId, tool } = call;
  const started = performance.now();
  const fire = async (event: string, fields: JsonObject): Promise<unknown> => {
    const timed = { ...fields, duration_ms: Math.round(performance.now() - started) };
    const outcome = await hooks.fire(event, timed, { session, signal, call });
    if (outcome.block) outcome.context.push(`A ${event} hook objects to the ${tool.name} call: ${outcome.block}`);
    relayHooks(outcome, session);
    return outcome.updatedOutput;
  };

  let raw: unknown;
  try {
    await runtime.each((feature) => feature.beforeTool?.(call, session));
    const progress = (text: string): void => session.emit({ type: "tool_progress", toolUseId, text });
    raw = await tool.run(call.input, { session, toolUseId, signal, progress });
  } catch (error) {
    if (!signal.aborted && hooks.listensTo("PostToolUseFailure")) {
      await fire("PostToolUseFailure", { error: secrets.mask(messageOf(error)), is_interrupt: false });
    }
    throw error;
  }

  const output = lazy(() => maskValue(raw, secrets));
  const replaced = hooks.listensTo("PostToolUse") ? await fire("PostToolUse", { tool_response: output() }) : undefined;
  // After the hooks, so that features see the file as a formatter left it.
  await runtime.each((feature) => feature.afterTool?.(call, raw, session));
  const content = mapText(tool.render(replaced ?? raw), (text) => secrets.mask(text));
  const diff = tool.diff?.(raw);
  return { content, output: replaced ? () => replaced : output, diff: diff && maskDiff(diff, secrets) };
}

function failureText(error: unknown, signal: AbortSignal): string {
  if (signal.aborted && !(error instanceof ToolError)) return "The turn was interrupted before this call finished.";
  return messageOf(error) || "The tool failed without saying why.";
}

function maskValue(value: unknown, secrets: Secrets): unknown {
  if (typeof value === "string") return secrets.mask(value);
  if (Array.isArray(value)) return value.map((item) => maskValue(item, secrets));
  if (typeof value !== "object" || value === null) return value;
  const fields = Object.entries(value).map(([key, item]) => [key, key === "base64" ? item : maskValue(item, secrets)]);
  return Object.fromEntries(fields);
}

function maskDiff({ path, hunks }: FileDiff, secrets: Secrets): FileDiff {
  return { path, hunks: hunks.map((hunk) => ({ ...hunk, lines: secrets.mask(hunk.lines.join("\n")).split("\n") })) };
}
