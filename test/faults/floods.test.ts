import { onTestFinished } from "vitest";
import { describe, expect, test, type World } from "../support/fixture.ts";
import { healthyAnswer, workTwice } from "./remote-mcp.ts";
import { expectOneMessage, MEMORY_CAP, nested } from "./support.ts";

const EVENTS = { "content-type": "text/event-stream" };
const JSON_TYPE = { "content-type": "application/json" };
const TEXT = "x".repeat(10_000);

const event = (data: { type?: string }) =>
  `${data.type ? `event: ${data.type}\n` : ""}data: ${JSON.stringify(data)}\n\n`;
const chunk = (delta: object) => event({ choices: [{ delta }] });
const START = event({ type: "message_start", message: { id: "m", model: "m", usage: {} } });
const OPEN_TEXT = event({ type: "content_block_start", index: 0, content_block: { type: "text", text: "" } });

function endless(start: string, piece: string, init: ResponseInit = { headers: EVENTS }) {
  const bytes = Buffer.from(piece.repeat(Math.ceil(2 ** 18 / piece.length)));
  const body = new ReadableStream({
    start: (stream) => stream.enqueue(Buffer.from(start)),
    async pull(stream) {
      await new Promise(setImmediate);
      stream.enqueue(bytes);
    },
  });
  return new Response(body, init);
}

function listen(fetch: (request: Request) => Response | Promise<Response>) {
  const server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch });
  onTestFinished(() => void server.stop(true));
  return server.url.origin;
}

describe("under a memory cap, a model server", () => {
  const citation = { type: "citations_delta", citation: { cited_text: TEXT } };

  function askAt(world: World, url: string, model: string) {
    const env = {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "k",
      OPENAI_BASE_URL: url,
      REIN_CONTEXT_WINDOW: "200000",
    };
    return world.run(["-p", "hi", "--model", model], { env, ...MEMORY_CAP });
  }

  test.for([
    ["line", "sonnet", "data: ", "x"],
    ["event", "sonnet", "", `data: ${TEXT}\n`],
    [
      "run of blocks",
      "sonnet",
      START,
      event({ type: "content_block_start", content_block: { type: "x", data: TEXT } }),
    ],
    [
      "run of citations",
      "sonnet",
      START + OPEN_TEXT,
      event({ type: "content_block_delta", index: 0, delta: citation }),
    ],
    ["chat line", "openai/m", "data: ", "x"],
    ["call", "openai/m", "", chunk({ tool_calls: [{ function: { arguments: TEXT } }] })],
    ["run of calls", "openai/m", "", chunk({ tool_calls: [{ function: { name: TEXT, arguments: "{}" } }] })],
    ["reasoning", "openai/m", "", chunk({ reasoning_details: [{ type: "reasoning.text", text: TEXT }] })],
    ["sealed reasoning", "openai/m", "", chunk({ reasoning_details: [{ type: "reasoning.encrypted", data: TEXT }] })],
  ])("that sends an endless %s is refused, and not asked again", async ([, model, start, piece], { world }) => {
    let asked = 0;
    const url = listen(({ url }) => {
      if (!/messages|completions/.test(url)) return new Response("", { status: 404 });
      asked++;
      return endless(start, piece);
    });

    expectOneMessage(await askAt(world, url, model), /limits\.replyMaxChars/);
    expect(asked).toBe(1);
  });

  test.for(["sonnet", "openai/m"])(
    "that sends %s an endless error page still has its status told",
    async (model, { world }) => {
      const url = listen(() => endless("", `${TEXT}\n\n`, { status: 400 }));

      expectOneMessage(await askAt(world, url, model), /answered 400/);
    },
  );
});

test("under a memory cap, an endless marketplace is refused", async ({ world }) => {
  const url = listen(() => endless("[", " ", { headers: JSON_TYPE }));
  const added = await world.run(["plugin", "marketplace", "add", `${url}/marketplace.json`], MEMORY_CAP);

  expectOneMessage(added, /over 33554432 bytes/);
});

describe("under a memory cap, a remote MCP server", () => {
  /** Its first call gets `firstAnswer`, and later ones work. */
  async function callTwice(world: World, firstAnswer: (id: number) => Response) {
    let calls = 0;
    const url = listen(async (request) => {
      if (request.method !== "POST") return new Response("", { status: 405 });
      const { id, method, params } = await request.json();
      if (id === undefined) return new Response(null, { status: 202 });
      if (method === "tools/call" && ++calls === 1) return firstAnswer(id);
      return Response.json(healthyAnswer({ id, method, params }));
    });
    const results = await workTwice(world, url, MEMORY_CAP);
    expect(calls).toBe(2);
    return results;
  }

  test.for([
    ["JSON", () => endless("[", "\n", { headers: JSON_TYPE })],
    ["event", () => endless("data: ", "x")],
    ["resumable event", () => endless("id: 1\ndata: \n\ndata: ", "x")],
    ["error page", () => endless("", `${TEXT}\n\n`, { status: 500, headers: EVENTS })],
  ])("that sends an endless %s fails that call alone", async ([, answer], { world }) => {
    expect(await callTwice(world, answer)).toEqual([expect.stringContaining("limits.mcpMessageMaxChars"), "worked"]);
  });

  test.for(["JSON", "event"])("that sends a deeply nested %s fails that call alone", async (kind, { world }) => {
    const results = await callTwice(world, (id) => {
      const json = `{"jsonrpc":"2.0","id":${id},"result":{"content":[],"structuredContent":{"x":${nested(1_000_000)}}}}`;
      return kind === "JSON"
        ? new Response(json, { headers: JSON_TYPE })
        : new Response(`data: ${json}\n\n`, { headers: EVENTS });
    });

    expect(results).toEqual([expect.stringContaining("nested more than 200 levels"), "worked"]);
  });

  test("whose events together pass the limit is heard out", async ({ world }) => {
    world.settings("user", { limits: { mcpMessageMaxChars: 20_000 } });
    const log = event({ jsonrpc: "2.0", method: "notifications/message", params: { level: "info", data: TEXT } });
    const results = await callTwice(world, (id) => {
      const answer = event({ jsonrpc: "2.0", id, result: { content: [{ type: "text", text: "at last" }] } });
      return new Response((log.repeat(50) + answer).replaceAll("\n", "\r\n"), { headers: EVENTS });
    });

    expect(results).toEqual(["at last", "worked"]);
  });
});
