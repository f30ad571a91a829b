import { createServer } from "node:http";
import { onTestFinished } from "vitest";
import { expect, test } from "../support/fixture.ts";
import { healthyAnswer, workTwice } from "./remote-mcp.ts";

/** A server that stays healthy, but breaks off its first answer to a call, as a proxy in front of it might. */
async function breakingServer(ending: "end" | "destroy", sent: string) {
  const seen = { calls: 0, url: "" };
  const server = createServer(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    const { id, method, params } = JSON.parse(Buffer.concat(await Array.fromAsync(request)).toString());
    if (id === undefined) return response.writeHead(202).end();
    response.writeHead(200, { "content-type": "text/event-stream" });
    if (method === "tools/call" && ++seen.calls === 1) {
      return response.write(sent, () => setTimeout(() => response[ending](), 100));
    }
    response.end(`data: ${JSON.stringify(healthyAnswer({ id, method, params }))}\n\n`);
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  onTestFinished(() => void server.close().closeAllConnections());
  seen.url = `http://127.0.0.1:${server.address().port}/mcp`;
  return seen;
}

test.for([
  ["ends", "end", ": working\n\n"],
  ["is cut", "destroy", ": working\n\n"],
  ["is cut inside the answer", "destroy", 'data: {"jsonrpc":"2.0","result":{"conte'],
])("an MCP call whose stream %s fails at once, and is not repeated", async ([, ending, sent], { world }) => {
  const server = await breakingServer(ending, sent);

  expect(await workTwice(world, server.url)).toEqual([expect.stringContaining("broke off"), "worked"]);
  expect(server.calls).toBe(2);
});
