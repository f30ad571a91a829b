import type { ApiError } from "./api-error.ts";
import type { Block, RequestBody, Usage } from "./messages.ts";

export interface RecordedRequest {
  /** Position among the server's requests, from 0. */
  index: number;
  /** Path and query. */
  path: string;
  headers: Record<string, string>;
  body: RequestBody;
  raw: string;
  bytes: number;
  /** `performance.now()` when the last byte arrived, and when the last byte of the reply left. */
  receivedAt: number;
  answeredAt?: number;
  /** The client hung up before the reply was complete. */
  aborted: boolean;
  usage?: Usage;
  fault?: string;
}

export interface ToolCall {
  name: string;
  input: unknown;
  id?: string;
  /** Streamed in place of the input's JSON, for truncated or broken arguments. */
  rawInput?: string;
}

/** One answer. Its content is, in order: thinking, blocks, text, calls. */
export interface Reply {
  thinking?: string;
  blocks?: Block[];
  text?: string;
  calls?: ToolCall[];
  /** Defaults to `tool_use` with calls, else `end_turn`. */
  stop?: string;
  stopDetails?: unknown;
  usage?: Partial<Usage>;
  headers?: Record<string, string>;
  /** An HTTP error in place of a message. */
  error?: ApiError;
  /** An `error` event after this many events; an overload unless said otherwise. */
  streamError?: { after: number; type?: string; message?: string };
  /**
   * Drop the connection after this many events, once `resume` settles if there is one. A busy client may lose them;
   * use `endAfter` or `resume` when the test depends on their arrival.
   */
  cutAfter?: number;
  /** End the response cleanly, but early, after this many events. */
  endAfter?: number;
  /** Go silent after this many events: for good, or until `resume` settles. */
  stallAfter?: number;
  resume?: Promise<unknown>;
  /** Characters in each delta; by default a block is one delta. */
  deltaSize?: number;
  /** Pause between events. */
  delayMs?: number;
  /** Send nothing, not even headers, until this settles. */
  wait?: Promise<unknown>;
}

export type Responder = (request: RecordedRequest) => Reply | Promise<Reply>;

/** A list is used up one step a request; a function answers every request. */
export type Script = Responder | (Reply | Responder)[];

export function say(text: string, extra: Reply = {}): Reply {
  return { text, ...extra };
}

export function call(name: string, input: unknown = {}, extra: Reply = {}): Reply {
  return { calls: [{ name, input }], ...extra };
}

/** Several calls in one reply: `calls(call("Read", a), call("Read", b))`. */
export function calls(...replies: Reply[]): Reply {
  return Object.assign({}, ...replies, { calls: replies.flatMap((reply) => reply.calls ?? []) });
}

export function httpError(status: number, message = "Scripted error", headers?: Record<string, string>): Reply {
  return { error: { status, message, headers } };
}

/** A reply that never starts. */
export function hang(): Reply {
  return { wait: new Promise(() => {}) };
}
