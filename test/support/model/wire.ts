import { type ApiError, errorType, reject } from "./api-error.ts";
import type { StreamEvent } from "./events.ts";
import type { AssistantMessage, RequestBody } from "./messages.ts";
import type { RecordedRequest } from "./script.ts";
import { parseJson } from "./validate.ts";

export interface HttpRequest {
  /** Path and query. */
  path: string;
  headers: Record<string, string>;
  raw: string;
}

/**
 * One service's HTTP dialect. The script engine thinks in Messages requests and events; a wire translates both ways,
 * and calls `reject` for whatever its service would refuse.
 */
export interface Wire {
  decode(request: HttpRequest): { body: RequestBody; betas: string[] };
  /** The key or token that the request presents. */
  credential(request: HttpRequest): string | undefined;
  /** The JSON body of a reply that is not streamed. */
  encodeMessage(message: AssistantMessage): unknown;
  encodeError(error: ApiError): unknown;
  streamContentType: string;
  /** One frame for each unit that `cutAfter`, `stallAfter` and `delayMs` count. */
  encodeStream(events: StreamEvent[], request: RecordedRequest): (string | Uint8Array)[];
}

export const messagesWire: Wire = {
  decode({ path, headers, raw }) {
    if (!/\/v1\/messages(\?|$)/.test(path)) reject(`Not found: ${path}`, 404);
    if (!headers["anthropic-version"]) reject("anthropic-version: header is required");
    return { body: parseJson(raw), betas: headers["anthropic-beta"]?.split(",").map((beta) => beta.trim()) ?? [] };
  },
  credential: ({ headers }) => headers["x-api-key"] ?? headers.authorization?.replace(/^Bearer /, ""),
  encodeMessage: (message) => message,
  encodeError: (error) => ({
    type: "error",
    error: { type: errorType(error), message: error.message, details: error.details },
  }),
  streamContentType: "text/event-stream",
  encodeStream: (events) => events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`),
};
