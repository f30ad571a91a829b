import { abortable, type JsonObject, messageOf } from "@rein/core";
import { writeJson } from "../print/wire.ts";
import type { ControlResponse } from "./input.ts";

export class ClientGone extends Error {
  constructor() {
    super("The client closed standard input, so it cannot answer.");
  }
}

/** Control requests and their responses, in both directions. */
export class Channel {
  private readonly waiting = new Map<string, PromiseWithResolvers<unknown>>();
  private closed = false;

  /** An abort withdraws the request. */
  async request(request: JsonObject, signal: AbortSignal): Promise<unknown> {
    signal.throwIfAborted();
    if (this.closed) throw new ClientGone();
    const request_id = crypto.randomUUID();
    const answer = Promise.withResolvers<unknown>();
    this.waiting.set(request_id, answer);
    writeJson({ type: "control_request", request_id, request });
    try {
      return await abortable(answer.promise, signal);
    } finally {
      if (this.waiting.delete(request_id)) writeJson({ type: "control_cancel_request", request_id });
    }
  }

  settle({ request_id, subtype, response, error }: ControlResponse): void {
    const answer = this.waiting.get(request_id);
    this.waiting.delete(request_id);
    if (subtype === "success") answer?.resolve(response);
    else answer?.reject(new Error(String(error)));
  }

  /** Answers one of the client's requests with what `work` gives or throws. */
  async respond(request_id: string, work: () => unknown): Promise<void> {
    const outcome = await Promise.try(work).then(
      (response) => ({ subtype: "success", response: response ?? {} }),
      (error) => ({ subtype: "error", error: messageOf(error) }),
    );
    writeJson({ type: "control_response", response: { request_id, ...outcome } });
  }

  close(): void {
    this.closed = true;
    for (const answer of this.waiting.values()) answer.reject(new ClientGone());
    this.waiting.clear();
  }
}
