import type { Awaitable, Content, ContentBlock, Session, Tool, ToolCall, ToolOutcome, TurnResult } from "@rein/core";
import type { Agent } from "./agent.ts";

export interface Prompt {
  content: ContentBlock[];
  /** Becomes the transcript entry's id, so that a client can rewind to it. */
  uuid?: string;
  /** What the person typed, where a command expanded it. */
  typed?: string;
  /** From text that nobody vouches for: it holds no command and no @mention. */
  verbatim?: boolean;
  /** A forked skill's body. No other prompt of a subagent has its @mentions attached. */
  fromSkill?: boolean;
}

export interface CommandContext {
  agent: Agent;
  session: Session;
  signal: AbortSignal;
}

/** A slash command that works in every front end. A thrown UserError is shown as its failure. */
export interface Command {
  name: string;
  aliases?: string[];
  description: string;
  argumentHint?: string;
  /** Gives text for the person, or a prompt for the model. */
  run(args: string, context: CommandContext): Awaitable<{ text: string } | { prompt: Content }>;
}

export type SessionSource = "startup" | "resume" | "clear" | "fork";
export type SessionEndReason = "clear" | "resume" | "logout" | "prompt_input_exit" | "other";

/**
 * How a feature package joins the agent. Each moment visits the features in the runtime's order, for subagents too
 * (see `session.subagent`). To tell the model something use `session.remind`; to end the turn, throw a TurnEnd.
 */
export interface Feature {
  /** Asked before each request. Return the same Tool objects each time: a changed list costs the whole cache. */
  tools?(session: Session): readonly Tool[];
  commands?(): readonly Command[];
  sessionStarted?(session: Session, source: SessionSource): Awaitable<void>;
  /** Reminders queued here are placed ahead of the prompt. Throwing a TurnEnd drops the prompt. */
  beforePrompt?(prompt: Prompt, session: Session, signal: AbortSignal): Awaitable<void>;
  /** Runs every round, so it must cost next to nothing. */
  beforeRequest?(session: Session, signal: AbortSignal): Awaitable<void>;
  /** The call is permitted, and runs next. */
  beforeTool?(call: ToolCall, session: Session): Awaitable<void>;
  /** The call succeeded. `output` is its structured value, not masked. */
  afterTool?(call: ToolCall, output: unknown, session: Session): Awaitable<void>;
  /** Every call of one reply has been answered. */
  afterTools?(outcomes: readonly ToolOutcome[], session: Session, signal: AbortSignal): Awaitable<void>;
  /** The model is done. A reminder with `wake` sends it back to work. */
  beforeFinish?(lastText: string, session: Session, signal: AbortSignal): Awaitable<void>;
  turnEnded?(result: TurnResult, session: Session): Awaitable<void>;
  /** The moment to re-attach what a summary may have lost. `beforeRequest` follows. */
  afterCompaction?(session: Session): Awaitable<void>;
  sessionEnded?(session: Session, reason: SessionEndReason): Awaitable<void>;
  /** The process is about to exit: end every child process and connection. */
  close?(): Awaitable<void>;
}
