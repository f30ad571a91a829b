import type * as acp from "@agentclientprotocol/sdk";

type Kind = "agent_message_chunk" | "agent_thought_chunk";

/** Joins the pieces of text that arrive together. Sent one by one, a burst of them piles up in the library's queue. */
export class JoinedChunks {
  private held?: { kind: Kind; text: string };

  constructor(private readonly send: (update: acp.SessionUpdate) => void) {}

  /** Holds text until the event loop's next turn. Anything else goes at once, after what was held. */
  add(update: acp.SessionUpdate): void {
    const isChunk = update.sessionUpdate === "agent_message_chunk" || update.sessionUpdate === "agent_thought_chunk";
    if (update.sessionUpdate !== this.held?.kind) this.flush();
    if (!isChunk || update.content.type !== "text") {
      this.flush();
      this.send(update);
    } else if (this.held) {
      this.held.text += update.content.text;
    } else {
      this.held = { kind: update.sessionUpdate, text: update.content.text };
      setImmediate(() => this.flush());
    }
  }

  flush(): void {
    const { held } = this;
    this.held = undefined;
    if (held) this.send({ sessionUpdate: held.kind, content: { type: "text", text: held.text } });
  }
}
