import { existsSync } from "node:fs";
import { join } from "node:path";
import {
  type AgentDefinition,
  fillTemplate,
  inputTokens,
  isResult,
  messageOf,
  type Session,
  type TaskSpec,
  type ToolContext,
  ToolError,
  type Transcript,
  TurnEnd,
  type TurnResult,
  textBlock,
  textOf,
} from "@rein/core";
import { createTranscript, forkTranscript } from "@rein/sessions/store";
import { isSwitchedOn, writeAtomic } from "@rein/settings";
import { Conversation } from "../conversation.ts";
import type { Runtime } from "../runtime.ts";
import { availableTools } from "../toolbox.ts";
import { Turn } from "../turn.ts";
import type { Delegation, Finished, Launched } from "./agent-tool.ts";
import { FORK } from "./built-in.ts";
import forkPrompt from "./prompts/fork.md" with { type: "text" };
import worktreePrompt from "./prompts/worktree.md" with { type: "text" };
import { createWorktree, type Worktree } from "./worktree.ts";

type Ending = Awaited<TaskSpec["done"]>;

export interface Assignment extends Delegation {
  definition: AgentDefinition;
  /** Called once it has ended, however that came about. */
  onEnd(): void;
}

/** Runs one subagent on the same loop as its parent: to its end, or in the background. */
export async function runSubagent(
  runtime: Runtime,
  task: Assignment,
  context: ToolContext,
): Promise<Finished | Launched> {
  const { session: parent, toolUseId } = context;
  const { definition, description, prompt } = task;
  const id = `a${crypto.randomUUID().replaceAll("-", "").slice(0, 16)}`;
  const { env, limits } = runtime.config;
  const wanted = task.run_in_background ?? definition.background ?? false;
  const background = wanted && !isSwitchedOn(env.CLAUDE_CODE_DISABLE_BACKGROUND_TASKS);
  const stop = new AbortController();
  const signal = AbortSignal.any([context.signal, stop.signal]);

  const opening = open(runtime, task, { id, definition, parent, toolUseId, background });
  const finished = opening.then((opened) => work(opened, task, id, signal)).finally(task.onEnd);
  if (!background) return finished;

  finished.catch(() => {}); // A failure to open is thrown just below, and any other goes to the task list.
  const { session } = await opening;
  const outputFile = join(parent.transcript.directory, "tasks", `${id}.output`);
  const end = (status: Ending["status"], text: string): Ending => {
    const report = runtime.secrets.mask(text);
    writeAtomic(outputFile, report);
    return { status, report: report.slice(0, limits.subagentReportMaxChars) };
  };
  runtime.tasks.add({
    id,
    kind: "agent",
    description,
    outputFile,
    owner: parent,
    toolUseId,
    stop: () => stop.abort(),
    done: finished.then(
      ({ content }) => end("completed", textOf(content)),
      (error) => end(signal.aborted ? "stopped" : "failed", messageOf(error)),
    ),
  });
  return { status: "async_launched", agentId: id, description, prompt, outputFile, resolvedModel: session.model.id };
}

interface Opened {
  session: Conversation;
  worktree?: Worktree;
}

async function open(
  runtime: Runtime,
  task: Assignment,
  identity: { id: string; definition: AgentDefinition; parent: Session; toolUseId: string; background: boolean },
): Promise<Opened> {
  const { config, options, models } = runtime;
  const { id, definition, parent } = identity;
  const fork = definition === FORK;
  // A fork on another model could not read its parent's cache.
  const wanted = fork ? undefined : (task.model ?? definition.model ?? config.env.CLAUDE_CODE_SUBAGENT_MODEL);
  const model = wanted && wanted !== "inherit" ? await models.resolve(wanted, parent.model) : parent.model;
  const isolated = (task.isolation ?? definition.isolation) === "worktree";
  const worktree = isolated ? await createWorktree(runtime, parent, `agent-${id}`) : undefined;
  // A skill can fork a conversation that has made no request yet.
  if (fork && !parent.transcript.prefix) (parent as Conversation).settlePrefix();

  const place = { sessionId: parent.transcript.sessionId, persist: options.persist, agentId: id };
  const session = new Conversation(runtime, {
    transcript: fork
      ? answerOpenCalls(forkTranscript(config, parent.transcript, place))
      : createTranscript(config, place),
    root: worktree?.path ?? parent.root,
    directories: parent.directories,
    model,
    effort: fork ? parent.effort : (task.effort ?? definition.effort ?? parent.effort),
    thinking: parent.thinking,
    mode: definition.permissionMode ?? "bypassPermissions",
    subagent: { ...identity, fork, depth: (parent.subagent?.depth ?? 0) + 1 },
  });
  return { session, worktree };
}

/** The history ends in the reply that asked for the fork, and the API wants each of its calls answered. */
function answerOpenCalls(transcript: Transcript): Transcript {
  const { live } = transcript;
  const last = live.findLastIndex((entry) => entry.type === "assistant" && entry.message.content.length > 0);
  const answered = new Set(
    live.slice(last).flatMap((entry) => (isResult(entry) ? [entry.message.content[0].tool_use_id] : [])),
  );
  const reply = live[last];
  for (const block of reply?.type === "assistant" ? reply.message.content : []) {
    if (block.type !== "tool_use" || answered.has(block.id)) continue;
    const content = "This call is handled outside the fork.";
    transcript.append({
      type: "user",
      message: { role: "user", content: [{ type: "tool_result", tool_use_id: block.id, content }] },
      tool: { name: block.name, title: "" },
    });
  }
  return transcript;
}

async function work(
  { session, worktree }: Opened,
  task: Assignment,
  id: string,
  signal: AbortSignal,
): Promise<Finished> {
  const { runtime } = session;
  const { definition } = task;
  const interrupt = (): void => session.halt(new TurnEnd("interrupted", "The subagent was interrupted."));
  const removeHooks = runtime.hooks.add({ label: definition.source, hooks: definition.hooks ?? {} }, session);

  signal.addEventListener("abort", interrupt);
  const result = await Turn.run(session, async (turn) => {
    if (signal.aborted) interrupt();
    if (definition.tools?.length && availableTools(runtime, session).length === 0) {
      throw new ToolError(`None of its tools exists here: ${definition.tools.join(", ")}. Fix ${definition.source}.`);
    }
    await runtime.each((feature) => feature.sessionStarted?.(session, "startup"));
    if (worktree) {
      const text = fillTemplate(worktreePrompt, { worktree: worktree.path, project: runtime.config.projectRoot });
      session.remind({ kind: "worktree", role: "user", text });
    }
    const text = definition === FORK ? fillTemplate(forkPrompt, { prompt: task.prompt }) : task.prompt;
    await turn.converse({ content: [textBlock(text)], fromSkill: task.fromSkill });
    for (let next = runtime.tasks.nextAgentEnd(session); next; next = runtime.tasks.nextAgentEnd(session)) {
      await next;
      if (session.woken) await turn.converse();
    }
  });
  signal.removeEventListener("abort", interrupt);
  removeHooks();
  await session.end("other");

  // In doubt it stays, and the report says where.
  await worktree?.removeIfUnchanged().catch(() => {});
  const worktreePath = worktree && existsSync(worktree.path) ? worktree.path : undefined;
  return {
    status: "completed",
    agentId: id,
    agentType: definition.name,
    prompt: task.prompt,
    content: [textBlock(report(result, worktreePath))],
    resolvedModel: session.model.id,
    totalToolUseCount: result.toolCalls,
    totalDurationMs: result.durationMs,
    totalTokens: inputTokens(result.usage) + result.usage.output_tokens,
    usage: result.usage,
    worktreePath,
  };
}

function report({ end, text }: TurnResult, worktreePath: string | undefined): string {
  const where = worktreePath && `Its changes are in the worktree ${worktreePath}.`;
  const join = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join("\n\n");
  if (end.reason === "completed") return join(text, where);
  if (end.reason === "max_turns") return join("The subagent reached its turn limit before it finished.", text, where);
  throw new ToolError(join(`The subagent did not finish. ${end.message}`, text, where));
}
