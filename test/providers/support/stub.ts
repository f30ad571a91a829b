import { onTestFinished } from "vitest";
import type { JsonObject } from "../../support/index.ts";
import { chunk, dataFrame } from "./chat-wire.ts";

export interface Seen {
  path: string;
  url: string;
  headers: Record<string, string>;
  body: JsonObject;
}

type Answer = Response | object;

export interface Stub {
  url: string;
  seen: Seen[];
  /** The bodies sent to `/v1/chat/completions`. */
  chats(): JsonObject[];
}

/** A loopback server, for the length of the test, that answers each path with fixed JSON or a function's result. */
export function stub(routes: Record<string, Answer | ((request: Seen) => Answer)>): Stub {
  const seen: Seen[] = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(incoming) {
      const { url } = incoming;
      const body = (await incoming.json().catch(() => ({}))) as JsonObject;
      const request = { url, path: new URL(url).pathname, headers: Object.fromEntries(incoming.headers), body };
      seen.push(request);
      const route = routes[request.path] ?? new Response("Not found", { status: 404 });
      const answer = typeof route === "function" ? route(request) : route;
      return answer instanceof Response ? answer.clone() : Response.json(answer);
    },
  });
  onTestFinished(() => server.stop(true));
  const chats = () => seen.filter(({ path }) => path === "/v1/chat/completions").map(({ body }) => body);
  return { url: server.url.origin, seen, chats };
}

export function inTurn(...answers: Answer[]): () => Answer {
  return () => answers.shift() ?? new Response("No answer is left", { status: 400 });
}

/** A chat-completions stream of these deltas. It reports no usage. */
export function chatReply(deltas: object[], finishReason = "stop"): Response {
  const frames = [...deltas.map((delta) => chunk(delta)), chunk({}, finishReason)].map(dataFrame);
  const body = `: PROCESSING\n\n${frames.join("")}data: [DONE]\n\n`;
  return new Response(body, { headers: { "content-type": "text/event-stream" } });
}

/** The address of a server that the test started and stopped. */
export async function closedAddress(): Promise<string> {
  const server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response() });
  const { origin } = server.url;
  await server.stop(true);
  return origin;
}
