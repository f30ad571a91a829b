import type { FetchLike } from "@modelcontextprotocol/sdk/shared/transport.js";
import { ErrorCode } from "@modelcontextprotocol/sdk/types.js";
import { createParser } from "eventsource-parser";

const CAUSE = "Its reply broke off before the answer. The call may have taken effect: check before you repeat it.";
const ANSWER = /"(result|error)"\s*:/;

export function isEventStream({ ok, headers }: Response): boolean {
  return ok && headers.get("content-type")?.includes("text/event-stream") === true;
}

/** The SDK leaves a request waiting for good when its stream ends with no answer, so this supplies an error. */
export function failingUnanswered(send: FetchLike): FetchLike {
  return async (url, init) => {
    const response = await send(url, init);
    if (!isEventStream(response) || !response.body || typeof init?.body !== "string") return response;
    const { id } = JSON.parse(init.body);
    return id === undefined ? response : new Response(withLastWord(response.body, id), response);
  };
}

function withLastWord(body: ReadableStream<Uint8Array>, id: unknown): ReadableStream<Uint8Array> {
  const reader = body.getReader();
  const decoder = new TextDecoder();
  let settled = false;
  const events = createParser({
    onEvent(event) {
      // Given an event's id, the SDK resumes the stream by itself.
      settled ||= Boolean(event.id) || ANSWER.test(event.data);
    },
  });
  return new ReadableStream({
    async pull(controller) {
      const { value } = await reader.read().catch((error) => (settled ? Promise.reject(error) : { value: undefined }));
      if (value) {
        if (!settled) events.feed(decoder.decode(value, { stream: true }));
        return controller.enqueue(value);
      }
      const failure = { jsonrpc: "2.0", id, error: { code: ErrorCode.ConnectionClosed, message: CAUSE } };
      if (!settled) controller.enqueue(Buffer.from(`\n\ndata: ${JSON.stringify(failure)}\n\n`));
      controller.close();
    },
    cancel: (reason) => reader.cancel(reason),
  });
}
