import type { Agent } from "@rein/agent/agent";
import { type AgentEvent, isPrompt, type JsonObject, type Session } from "@rein/core";
import { complain } from "../output.ts";
import { stamped, writeJson } from "../print/wire.ts";
import type { UserMessage } from "./input.ts";

type Received = UserMessage & { uuid: string; fromClient: boolean };

/** Hands a client's messages to the agent, and follows each until a turn takes it up. */
export class PromptQueue {
  private readonly seen = new Set<string>();
  private waiting: Received[] = [];
  /** Messages that start no turn, held until none is running. */
  private notes: Received[] = [];
  private takenThisTurn: Received[] = [];
  private interruptNextTurn = false;

  constructor(
    private readonly agent: Agent,
    private readonly replay: boolean,
  ) {}

  add(message: UserMessage): void {
    const { agent } = this;
    const received = { ...message, uuid: message.uuid || crypto.randomUUID(), fromClient: Boolean(message.uuid) };
    const { uuid, priority } = received;
    const { content } = message.message;
    if (this.seen.has(uuid)) {
      complain(`rein: Skipped a second message with the uuid ${uuid}.`);
      return;
    }
    this.seen.add(uuid);
    if (message.shouldQuery === false) {
      this.notes.push(received);
      if (!agent.busy) this.recordNotes();
      return;
    }
    this.waiting.push(received);
    const verbatim = message.client_composed === true;
    if (priority === "now") agent.cutIn(content, uuid, verbatim);
    else if (priority === "later") void agent.prompt(content, uuid, verbatim);
    else agent.steer(content, uuid, verbatim);
  }

  interrupt(cancelQueued: boolean): JsonObject {
    const { agent } = this;
    // While start-up holds the first turn back, that turn is the one that the client means.
    const heldBack = !agent.session.turn && !cancelQueued && this.waiting.length > 0;
    const queued = clientIds(this.waiting.slice(heldBack ? 1 : 0));
    this.interruptNextTurn = heldBack;
    agent.interrupt();
    if (!cancelQueued) return { still_queued: queued };
    this.waiting = [];
    agent.withdraw();
    return { still_queued: [], cancelled: queued };
  }

  /** Call this after the event's own messages are written. */
  follow(event: AgentEvent, session: Session): void {
    if (session.subagent) return;
    if (event.type === "turn_start") {
      this.takenThisTurn = [];
      if (this.interruptNextTurn) this.agent.interrupt();
      this.interruptNextTurn = false;
    }
    if (event.type === "turn_start" || (event.type === "entry" && isPrompt(event.entry))) this.noteTaken();
    if (event.type === "turn_end") this.recordNotes();
  }

  /** Tells the client which of its messages a result answers. */
  resultFields(): JsonObject {
    const ids = clientIds(this.takenThisTurn);
    return {
      user_message_uuid: ids.at(-1),
      user_message_uuids: ids.length > 0 ? ids : undefined,
      queued_turn_count: this.waiting.length,
    };
  }

  private noteTaken(): void {
    const { queued, session } = this.agent;
    const queuedIds = new Set([...queued, ...session.steering].map(({ uuid }) => uuid));
    const taken = this.waiting.filter(({ uuid }) => !queuedIds.has(uuid));
    this.waiting = this.waiting.filter(({ uuid }) => queuedIds.has(uuid));
    this.takenThisTurn.push(...taken);
    for (const received of taken) this.echo(received);
  }

  private recordNotes(): void {
    for (const note of this.notes.splice(0)) {
      this.agent.session.record({ type: "user", message: { role: "user", content: note.message.content } }, note.uuid);
      this.echo(note);
    }
  }

  private echo({ message: { content }, uuid }: Received): void {
    const echo = { type: "user", message: { role: "user", content }, parent_tool_use_id: null, isReplay: true, uuid };
    if (this.replay) writeJson(stamped(echo, this.agent));
  }
}

function clientIds(messages: Received[]): string[] {
  return messages.flatMap(({ uuid, fromClient }) => (fromClient ? [uuid] : []));
}
