import type { Opening, Source } from "@rein/compaction/commands";
import { createContextEngine } from "@rein/compaction/engine";
import { type Attachment, type ContextEngine, isPrompt, type Session, UserError } from "@rein/core";
import type { Command, Feature } from "../feature.ts";
import type { Runtime } from "../runtime.ts";
import { describeTool, listedTools } from "../toolbox.ts";

export interface ContextFeature extends Feature {
  /** The engine calls `reattach` after recording a compaction, and before it builds the next request. */
  createEngine(session: Session, reattach: () => Promise<void>): ContextEngine;
  /** What the next request holds, largest first. Unlike the engine's count, it is whole before the first request too. */
  sources(session: Session, signal: AbortSignal): Promise<Source[]>;
}

const actions = (): Promise<typeof import("@rein/compaction/commands")> => import("@rein/compaction/commands");

const COMMANDS: Command[] = [
  {
    name: "compact",
    description: "Replace the conversation so far with a summary",
    argumentHint: "[instructions]",
    async run(args, { agent, session, signal }) {
      // A conversation copied from Claude Code has history, but no system prompt or tools yet.
      if (!session.transcript.prefix && session.transcript.live.some(isPrompt)) agent.session.settlePrefix();
      return { text: await (await actions()).compactNow(session, args, signal) };
    },
  },
  {
    name: "compaction",
    description: "Show the last compaction, or undo it",
    argumentHint: "[show|undo]",
    run: async (args, { session }) => ({ text: (await actions()).reviewCompaction(session, args) }),
  },
  {
    name: "context",
    description: "Show what fills the context window",
    async run(_args, { agent, session, signal }) {
      const sources = await agent.runtime.context.sources(session, signal);
      return { text: (await actions()).describeContext(session, sources) };
    },
  },
];

async function openingOf(runtime: Runtime, session: Session, signal: AbortSignal): Promise<Opening> {
  const reminders: Attachment[] = [];
  // The features announce themselves to a stand-in, so that the conversation stays as it is.
  const standIn: Session = Object.assign(Object.create(session), { remind: (one: Attachment) => reminders.push(one) });
  for (const feature of [runtime.prompt, runtime.subagents, runtime.extensions]) {
    await feature.beforePrompt?.({ content: [] }, standIn, signal);
  }
  await runtime.mcp.beforeRequest?.(standIn, signal);
  return {
    system: runtime.prompt.systemPrompt(session),
    tools: listedTools(runtime, session).map(describeTool),
    reminders,
  };
}

export function contextFeature(runtime: Runtime): ContextFeature {
  const { config, options, hooks } = runtime;

  function createEngine(session: Session, reattach: () => Promise<void>): ContextEngine {
    return createContextEngine({
      session,
      config,
      taskBudget: session.subagent ? undefined : options.taskBudget,
      async beforeCompaction(trigger, instructions, signal) {
        const fields = { trigger, custom_instructions: instructions ?? null };
        const { block, context } = await hooks.fire("PreCompact", fields, { session, signal });
        if (block !== undefined) throw new UserError(`A PreCompact hook cancelled the compaction: ${block}`);
        return context;
      },
      async afterCompaction({ trigger, summary }, signal) {
        await reattach();
        await hooks.fire("PostCompact", { trigger, compact_summary: summary }, { session, signal });
      },
    });
  }

  return {
    createEngine,
    async sources(session, signal) {
      const opening = session.transcript.prefix ? undefined : await openingOf(runtime, session, signal);
      return (await actions()).allSources(session, opening);
    },
    commands: () => COMMANDS,
  };
}
