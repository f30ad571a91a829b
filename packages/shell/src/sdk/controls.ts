import type { Agent } from "@rein/agent/agent";
import { type JsonObject, messageOf, UserError } from "@rein/core";
import * as z from "zod";
import { stopSubagents } from "../stop-subagents.ts";
import { parse } from "./input.ts";
import type { PromptQueue } from "./prompt-queue.ts";

/** Carries out one kind of control request, and gives the response. */
export type Control = (request: JsonObject) => unknown;

export function control<Shape extends z.ZodRawShape>(
  shape: Shape,
  run: (request: z.infer<z.ZodObject<Shape>>) => unknown,
): Control {
  return (request) => run(parse(z.object(shape), request));
}

/** `stopsTasks`: the client offers its own way to stop a background subagent, so an interrupt spares them. */
export function sessionControls(agent: Agent, prompts: PromptQueue, stopsTasks: boolean): Record<string, Control> {
  const { runtime } = agent;
  return {
    interrupt(request) {
      if (!stopsTasks) stopSubagents(agent);
      return prompts.interrupt(request.cancel_queued === true);
    },

    set_permission_mode: control({ mode: z.string() }, ({ mode }) => {
      agent.setMode(mode);
      return { mode: agent.session.mode };
    }),

    set_model: control({ model: z.string().nullish() }, ({ model }) =>
      agent.setModel(model && model !== "default" ? model : undefined),
    ),

    set_max_thinking_tokens: control({ max_thinking_tokens: z.int().min(0).nullish() }, (request) => {
      const { max_thinking_tokens: budgetTokens } = request;
      if (budgetTokens === 0) agent.session.thinking = { type: "disabled" };
      else agent.session.thinking = budgetTokens ? { type: "enabled", budgetTokens } : undefined;
    }),

    rename_session: control({ title: z.string().min(1) }, ({ title }) => agent.rename(title)),

    stop_task: control({ task_id: z.string() }, async ({ task_id: id }) => {
      if (!(await runtime.tasks.stop(id)))
        throw new UserError(`There is no task ${id}. Take the id from task_started.`);
    }),

    rewind_files: control({ user_message_id: z.string(), dry_run: z.boolean().nullish() }, (request) =>
      rewindFiles(agent, request.user_message_id, request.dry_run === true),
    ),

    reload_skills() {
      runtime.extensions.reload();
      const { skills } = runtime.extensions;
      return {
        skills: skills.map(({ name, description, argumentHint = "" }) => ({ name, description, argumentHint })),
      };
    },

    get_context_usage: () => contextUsage(agent),
  };
}

async function rewindFiles({ runtime, session }: Agent, uuid: string, dryRun: boolean): Promise<JsonObject> {
  try {
    const { skipped, ...changes } = await runtime.checkpoints.rewindFiles(session, uuid, { dryRun });
    const error = skipped.map(({ path, reason }) => `${path} was left as it is: ${reason}`).join("\n");
    return {
      canRewind: skipped.length === 0 || changes.filesChanged.length > 0,
      ...changes,
      error: error || undefined,
    };
  } catch (error) {
    return { canRewind: false, error: messageOf(error) };
  }
}

async function contextUsage({ runtime, session }: Agent): Promise<JsonObject> {
  const sources = await runtime.context.sources(session, new AbortController().signal);
  const tokens = sources.reduce((total, part) => total + part.tokens, 0);
  const { window, compactAt, autoCompact } = session.context.usage();
  const used = sources.map(({ source, tokens }) => ({ name: source, tokens, kind: "used" }));
  const free = { name: "Free space", tokens: Math.max(0, window - tokens), kind: "free" };
  return {
    categories: [...used, free].map((category) => ({ ...category, color: "inactive" })),
    totalTokens: tokens,
    maxTokens: window,
    rawMaxTokens: window,
    percentage: Math.round((tokens / window) * 100),
    model: session.model.id,
    autoCompactThreshold: compactAt,
    isAutoCompactEnabled: autoCompact,
    // Clients expect these lists, which break the total down further than rein counts it.
    gridRows: [],
    memoryFiles: [],
    mcpTools: [],
    agents: [],
    apiUsage: null,
  };
}
