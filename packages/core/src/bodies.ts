/** For what has no limit of its own, such as a list of models or a marketplace. */
const MAX_BODY_BYTES = 32 * 1024 * 1024;
const BLANK_LINE = /\n\r?\n|\r\r/;

/** `response`, with a body that fails once it passes `maxBytes`. */
export function limitBody(
  response: Response,
  maxBytes: number = MAX_BODY_BYTES,
  refusal: () => Error = () => new Error(`its answer is over ${maxBytes} bytes`),
): Response {
  let size = 0;
  return checked(response, (chunk) => {
    size += chunk.length;
    if (size > maxBytes) throw refusal();
  });
}

/** The same for each server-sent event, as such a stream may go on for good. */
export function limitEvents(response: Response, maxBytes: number, refusal: () => Error): Response {
  let size = 0;
  let tail = "";
  return checked(response, (chunk) => {
    // The blank line that ends an event can straddle two chunks.
    const text = tail + Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length).toString("latin1");
    for (const [index, part] of text.split(BLANK_LINE).entries()) {
      size = index === 0 ? size - tail.length + part.length : part.length;
      if (size > maxBytes) throw refusal();
    }
    tail = text.slice(-2);
  });
}

function checked(response: Response, check: (chunk: Uint8Array) => void): Response {
  if (!response.body) return response;
  const checker = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      check(chunk);
      controller.enqueue(chunk);
    },
  });
  return new Response(response.body.pipeThrough(checker), response);
}
