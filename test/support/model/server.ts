import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { type ApiError, Rejection, reject } from "./api-error.ts";
import { promptTokens } from "./billing.ts";
import { type EngineOptions, ScriptEngine } from "./engine.ts";
import { eventsOf } from "./events.ts";
import { resultsOf, type ToolResult } from "./inspect.ts";
import type { RequestBody } from "./messages.ts";
import type { RecordedRequest, Reply, Script } from "./script.ts";
import { parseJson } from "./validate.ts";
import { type HttpRequest, messagesWire, type Wire } from "./wire.ts";

const MAX_REQUEST_BYTES = 32 * 1024 * 1024;
// A web stream discards what is still unread when it fails, so give the client time to read before a cut.
const CUT_DELAY_MS = 50;

export interface ModelOptions extends EngineOptions {
  /** Answer 401 unless the request presents this key or token. */
  key?: string;
  /** With `false`, only the newest request keeps its content; older ones keep their sizes, times and usage. */
  retain?: boolean;
  /** Faults that the test provokes on purpose. */
  allowFaults?: RegExp;
  wire?: Wire;
}

export async function startModel(script: Script, options: ModelOptions = {}): Promise<ScriptedModel> {
  return new ScriptedModel(script, options).listen();
}

/** A model service on loopback that follows a script and refuses what the real one would. */
export class ScriptedModel {
  url = "";
  /** Every request for a message, refused ones included. */
  readonly requests: RecordedRequest[] = [];
  /** Why requests were refused, and errors thrown by the script. */
  readonly faults: string[] = [];
  private readonly engine: ScriptEngine;
  private readonly wire: Wire;
  private readonly server = createServer((incoming, response) => {
    const chunks: Buffer[] = [];
    incoming.on("data", (chunk) => chunks.push(chunk));
    incoming.on("end", () => this.handle(incoming, Buffer.concat(chunks), response));
  });

  constructor(
    script: Script,
    private readonly options: ModelOptions,
  ) {
    this.engine = new ScriptEngine(script, options);
    this.wire = options.wire ?? messagesWire;
  }

  get lastRequest(): RecordedRequest {
    return this.request(-1);
  }

  get unexpectedFaults(): string[] {
    return this.faults.filter((fault) => !this.options.allowFaults?.test(fault));
  }

  /** Steps of the script that no request has used yet. */
  get remaining(): number {
    return this.engine.remaining;
  }

  /** Like `requests.at(index)`, but throws if there is none. */
  request(index: number): RecordedRequest {
    const request = this.requests.at(index);
    if (!request) throw new Error(`No request at ${index}: the model received ${this.requests.length}`);
    return request;
  }

  /** Every tool result so far, in order, each as it was first sent. */
  results(): ToolResult[] {
    const byId = new Map<string, ToolResult>();
    for (const result of this.requests.flatMap(resultsOf)) if (!byId.has(result.id)) byId.set(result.id, result);
    return [...byId.values()];
  }

  async listen(): Promise<this> {
    this.server.keepAliveTimeout = 0;
    await new Promise<void>((resolve) => this.server.listen(0, "127.0.0.1", resolve));
    this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
    return this;
  }

  close(): void {
    this.server.closeAllConnections();
    this.server.close();
  }

  [Symbol.dispose](): void {
    this.close();
  }

  private async handle(incoming: IncomingMessage, bytes: Buffer, response: ServerResponse): Promise<void> {
    const receivedAt = performance.now();
    const headers = { ...incoming.headers } as Record<string, string>;
    const http: HttpRequest = { path: incoming.url ?? "", headers, raw: bytes.toString() };
    let request: RecordedRequest | undefined;
    try {
      // Clients probe for optional routes, such as the model list; that is no fault.
      if (incoming.method !== "POST") return this.sendError(response, { status: 404, message: "Not found" });
      if (http.path.includes("/count_tokens")) {
        return sendJson(response, 200, { input_tokens: promptTokens(parseJson(http.raw)) });
      }
      const { body, betas } = this.wire.decode(http);
      request = this.record(http, body, bytes.length, receivedAt);
      const { key } = this.options;
      if (key !== undefined && this.wire.credential(http) !== key) reject("invalid x-api-key", 401);
      if (bytes.length > MAX_REQUEST_BYTES) reject("Request exceeds the maximum allowed number of bytes.", 413);
      await this.answer(request, betas, response);
    } catch (error) {
      // A 400 for the script's own errors too, so that the client does not retry.
      const { status, message } = error instanceof Rejection ? error : { status: 400, message: String(error) };
      this.faults.push(message);
      if (request) request.fault = message;
      if (response.headersSent) response.destroy();
      else this.sendError(response, { status, message });
    }
    if (request) request.answeredAt = performance.now();
  }

  private record(http: HttpRequest, body: RequestBody, bytes: number, receivedAt: number): RecordedRequest {
    const previous = this.requests.at(-1);
    if (previous && this.options.retain === false) {
      previous.raw = "";
      previous.body = { model: previous.body.model, max_tokens: previous.body.max_tokens, messages: [] };
    }
    const request = { ...http, index: this.requests.length, body, bytes, receivedAt, aborted: false };
    this.requests.push(request);
    return request;
  }

  private async answer(request: RecordedRequest, betas: string[], response: ServerResponse): Promise<void> {
    const { stream } = request.body;
    response.on("close", () => {
      request.aborted = request.answeredAt === undefined && !response.writableEnded;
    });
    const { reply, message } = await this.engine.answer(request, betas);
    if (reply.wait) await reply.wait;
    if (reply.error) return this.sendError(response, reply.error);
    request.usage = message.usage;
    const headers = { "request-id": `req_${request.index}`, ...reply.headers };
    if (!stream) return sendJson(response, 200, this.wire.encodeMessage(message), headers);
    response.writeHead(200, { "content-type": this.wire.streamContentType, ...headers });
    await sendFrames(response, this.wire.encodeStream(eventsOf(message, reply), request), reply);
  }

  private sendError(response: ServerResponse, error: ApiError): void {
    sendJson(response, error.status, this.wire.encodeError(error), error.headers);
  }
}

function sendJson(response: ServerResponse, status: number, value: unknown, headers?: Record<string, string>): void {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(value));
}

async function sendFrames(response: ServerResponse, all: (string | Uint8Array)[], reply: Reply): Promise<void> {
  const frames = all.slice(0, reply.cutAfter ?? reply.endAfter).map((frame) => Buffer.from(frame));
  if (reply.cutAfter === undefined && reply.stallAfter === undefined && reply.delayMs === undefined) {
    response.end(Buffer.concat(frames));
    return;
  }
  response.flushHeaders();
  for (const [index, frame] of frames.entries()) {
    if (index === reply.stallAfter) await (reply.resume ?? new Promise(() => {}));
    if (response.destroyed) return;
    await new Promise((flushed) => response.write(frame, flushed));
    if (reply.delayMs !== undefined) await Bun.sleep(reply.delayMs);
  }
  if (reply.cutAfter === undefined) response.end();
  else await (reply.resume ?? Bun.sleep(CUT_DELAY_MS)).then(() => response.destroy());
}
