import type { ContextEngine } from "./context.ts";
import type { AgentEvent } from "./events.ts";
import type { AgentDefinition } from "./extensions.ts";
import type { Effort, ModelInfo, ModelRequest, Reply, Thinking } from "./model.ts";
import type { PermissionMode } from "./permissions.ts";
import type { Attachment, Entry, EntryDraft, Transcript } from "./transcript.ts";
import type { TurnEnd } from "./turn.ts";

export interface SubagentIdentity {
  id: string;
  definition: AgentDefinition;
  parent: Session;
  /** The parent's call that started it. */
  toolUseId: string;
  depth: number;
  background: boolean;
  /** Carries on the parent's history and prefix instead of starting blank. */
  fork: boolean;
}

/** One conversation, the main one or a subagent's, as tools and features see it. */
export interface Session {
  readonly transcript: Transcript;
  readonly context: ContextEngine;
  readonly subagent?: SubagentIdentity;
  /** Where the work started: the launch directory, or a subagent's worktree. */
  readonly root: string;
  /** Follows `cd` in the shell. */
  cwd: string;
  /** Working directories besides `root`. */
  directories: string[];
  model: ModelInfo;
  effort?: Effort;
  thinking?: Thinking;
  mode: PermissionMode;
  emit(event: AgentEvent): void;
  /** Appends to the transcript and tells the front end. */
  record<Draft extends EntryDraft>(draft: Draft): Entry<Draft>;
  /** Queues an attachment for the next request; safe at any moment. `wake` makes sure that there is one. */
  remind(attachment: Attachment, options?: { wake?: boolean }): void;
  /** One model call beside the conversation. Its cost is counted and recorded under `purpose`. */
  sample(request: ModelRequest, purpose: string, signal: AbortSignal): Promise<Reply>;
  /** Ends the running turn, aborting whatever it waits for. */
  halt(end: TurnEnd): void;
}

/** The conversation, then each one above it, up to the main one. */
export function lineage(session: Session): Session[] {
  return [session, ...(session.subagent ? lineage(session.subagent.parent) : [])];
}

export function mainOf(session: Session): Session {
  return session.subagent ? mainOf(session.subagent.parent) : session;
}

/** State that a feature keeps for each conversation, made on first use. */
export function perSession<State>(create: (session: Session) => State): (session: Session) => State {
  const states = new WeakMap<Session, State>();
  return (session) => {
    const state = states.get(session) ?? create(session);
    states.set(session, state);
    return state;
  };
}
