// What the code assumes of each model SDK, beyond the contract in test/providers.
import { onTestFinished } from "vitest";
import { NO_METADATA, PROVIDERS, type TestProvider } from "../providers/support/providers.ts";
import { describe, expect, test, type World } from "../support/fixture.ts";

/** Runs `-p` against a server that gives one answer to every POST, and counts those. */
async function runAgainst(world: World, provider: TestProvider, answer: () => Response, limits = {}) {
  let posts = 0;
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    fetch({ method }) {
      if (method !== "POST") return new Response(null, { status: 404 });
      posts++;
      return answer();
    },
  });
  onTestFinished(() => server.stop(true));
  world.settings("rein", { limits: { retryDelayMs: 1, maxRetries: 1, ...limits } });
  const env = { ...NO_METADATA, ...provider.env(server.url.origin, world) };
  return { ...(await world.run(["-p", "hi"], { env })), posts };
}

describe.for(PROVIDERS)("$name", (provider) => {
  test("the SDK adds no retries to ours, even when the server asks for them", async ({ world }) => {
    const headers = { "x-should-retry": "true", "retry-after-ms": "1" };
    const { posts, code } = await runAgainst(world, provider, () => Response.json({}, { status: 500, headers }));

    expect([posts, code]).toEqual([2, 1]);
  });

  test("an error whose body never ends does not hang the run", async ({ world }) => {
    const body = () => new ReadableStream({ start: (stream) => stream.enqueue(Buffer.from('{"error":')) });
    const limits = { streamIdleTimeoutMs: 300, apiTimeoutMs: 1000 };
    const { code } = await runAgainst(world, provider, () => new Response(body(), { status: 503 }), limits);

    expect(code).toBe(1);
  });

  test("a redirect takes no credential elsewhere", async ({ world }) => {
    const [elsewhere] = world.models;
    const { code } = await runAgainst(world, provider, () => Response.redirect(`${elsewhere.url}/v1/messages`, 307));

    expect([elsewhere.requests.length, elsewhere.faults, code]).toEqual([0, [], 1]);
  });

  test("the SDK's debug switches print nothing", async ({ world }) => {
    Object.assign(world.env, { ANTHROPIC_LOG: "debug", OPENAI_LOG: "debug" });
    const { stdout, stderr } = await runAgainst(world, provider, () => Response.json({}, { status: 400 }));

    expect((stdout + stderr).trim().split("\n")).toEqual([expect.stringContaining("400")]);
  });
});
