import { expect, say, test } from "../support/fixture.ts";

async function limits(world, env = {}) {
  const { stdout, stderr } = await world.run(["limits", "--json"], { env });
  return { ...Object.fromEntries(JSON.parse(stdout).map((row) => [row.name, [row.value, row.source]])), stderr };
}

test("each limit shows its source, and managed settings beat the environment", async ({ world }) => {
  world.settings("user", { limits: { readMaxBytes: 1000, bashDefaultTimeoutMs: 1, bashMaxTimeoutMs: 1, redMax: 1 } });
  world.settings("managed", { limits: { bashMaxTimeoutMs: 3 } });
  expect(await limits(world, { BASH_DEFAULT_TIMEOUT_MS: "2", BASH_MAX_TIMEOUT_MS: "2" })).toMatchObject({
    readMaxTokens: [25_000, "default"],
    readMaxBytes: [1000, world.path("~/.claude/settings.json")],
    bashDefaultTimeoutMs: [2, "BASH_DEFAULT_TIMEOUT_MS"],
    bashMaxTimeoutMs: [3, `${world.managed}/managed-settings.json`],
    stderr: expect.stringContaining('"limits.redMax", which is not a limit'),
  });
  expect((await world.run(["limits"])).stdout).toMatch(/^readMaxBytes +1000 +\S+settings\.json$/m);
});

test.for(["soon", "0", "1.5", "1e3"])("the value %s in a variable is rejected by name", async (value, { world }) => {
  const { code, stderr } = await world.run(["-p", "hello"], { env: { BASH_MAX_TIMEOUT_MS: value } });
  expect(code).not.toBe(0);
  expect(stderr).toContain("BASH_MAX_TIMEOUT_MS must be a whole number");
});

test("an organisation's limits are cached, and a bad answer keeps the last good one", async ({ world }) => {
  let answer = { limits: { bashMaxTimeoutMs: 777, fromTheFuture: 1 } };
  using server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => Response.json(answer) });
  world.settings("managed", { limitsUrl: server.url.href });
  expect((await limits(world, { BASH_MAX_TIMEOUT_MS: "2" })).bashMaxTimeoutMs).toEqual([777, server.url.href]);
  answer = { limits: { bashMaxTimeoutMs: "many" } };
  expect(await limits(world)).toMatchObject({
    bashMaxTimeoutMs: [777, server.url.href],
    stderr: expect.stringContaining("limits.bashMaxTimeoutMs"),
  });
});

test("a limits URL that never answers delays neither the request nor the exit", async ({ world }) => {
  const { promise: asked, resolve } = Promise.withResolvers();
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    fetch: () => new Promise(() => resolve()),
  });
  world.settings("managed", { limitsUrl: server.url.href, limits: { organisationLimitsTimeoutMs: 600_000 } });
  const { stdout } = await world.ask("hello", [say("hi", { wait: asked })]);
  void server.stop(true);
  expect(stdout).toBe("hi\n");
});

test("a timeout too long for a timer does not end at once", async ({ world }) => {
  const env = { API_TIMEOUT_MS: "9999999999", CLAUDE_CODE_MAX_RETRIES: "0" };
  const { stdout, stderr } = await world.ask("hello", [say("hi", { delayMs: 20 })], { env });
  expect([stdout, stderr]).toEqual(["hi\n", ""]);
});

test("the model is told the limits that are set", async ({ world }) => {
  world.settings("user", { limits: { readDefaultLines: 77, grepDefaultResults: 33 } });
  const { model } = await world.ask("hello", [say("hi")]);
  const described = (tool) => model.lastRequest.body.tools.find(({ name }) => name === tool).description;
  expect(described("Read")).toContain("up to 77 lines");
  expect(described("Grep")).toContain("33 results");
});
