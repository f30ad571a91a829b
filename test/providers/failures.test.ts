import { call, expect, hang, httpError, say, test, until } from "../support/fixture.ts";
import { QUICK_RETRIES } from "./support/providers.ts";
import { closedAddress, stub } from "./support/stub.ts";

const NO_KEY = { ANTHROPIC_API_KEY: undefined };

test.for([
  ["no key", NO_KEY, /No API key is set\. Run `rein auth login`/],
  ["a key with a line break", { ANTHROPIC_API_KEY: "secret\npart" }, /^ANTHROPIC_API_KEY holds a line break/],
  ["an address without a scheme", { ANTHROPIC_BASE_URL: "gateway:8080" }, /ANTHROPIC_BASE_URL is not a web address/],
  ["a broken custom header", { ANTHROPIC_CUSTOM_HEADERS: "A: b\nsecret" }, /Line 2 of ANTHROPIC_CUSTOM_HEADERS/],
  ["an unknown effort", { CLAUDE_CODE_EFFORT_LEVEL: "huge" }, /CLAUDE_CODE_EFFORT_LEVEL is "huge"\. Use low/],
  ["a thinking budget in words", { MAX_THINKING_TOKENS: "lots" }, /MAX_THINKING_TOKENS is "lots"/],
  ["a missing profile", { REIN_PROFILE: "work" }, /No profile is named "work"/],
] as const)("%s gives one message", async ([, env, message], { world }) => {
  const run = await world.run(["-p", "hi"], { env });

  const output = run.stdout + run.stderr;
  expect(output).toMatch(message);
  expect(output).not.toContain("secret");
  expect([output.trim().split("\n").length, run.code]).toEqual([1, 1]);
});

test("a server that never answered is not retried", async ({ world }) => {
  const run = await world.run(["-p", "hi"], { env: { ANTHROPIC_BASE_URL: await closedAddress() } });

  expect(run.stdout).toMatch(/^Cannot reach 127\.0\.0\.1:\d+ \(connection refused\)\..*ANTHROPIC_BASE_URL/);
  expect([run.stderr, run.code]).toEqual(["", 1]);
});

test("a web page in place of a stream is named, and not retried", async ({ world }) => {
  const portal = stub({ "/v1/messages": new Response("<html>", { headers: { "content-type": "text/html" } }) });

  const run = await world.run(["-p", "hi"], { env: { ANTHROPIC_BASE_URL: portal.url } });

  expect(run.stdout).toContain("text/html in place of a stream");
  expect(portal.seen).toHaveLength(1);
});

test("a redirect does not carry the key to another server", async ({ world }) => {
  const elsewhere = stub({});
  const gateway = stub({ "/v1/messages": Response.redirect(`${elsewhere.url}/v1/messages`, 307) });

  const run = await world.run(["-p", "hi"], { env: { ANTHROPIC_BASE_URL: gateway.url } });

  expect(run.stdout).toContain("set the final address");
  expect(elsewhere.seen).toEqual([]);
});

test("a key that the server quotes is hidden", async ({ world }) => {
  const run = await world.ask("hi", [httpError(401, `Bad key ${world.env.ANTHROPIC_API_KEY}`)]);

  expect(run.stdout).toContain("Bad key [key].");
});

test.for([
  ["a bad request", httpError(400, "Extra inputs are not permitted"), /Extra inputs.*--dump-requests/],
  ["an empty account", httpError(402), /credit and spending limits/],
  ["an unknown model", httpError(404), /"claude-opus-5-6"; `rein models`/],
  [
    "a spend limit",
    { error: { status: 429, message: "No", details: { error_code: "enforced_spend_limit_reached" } } },
    /spending limits/,
  ],
  ["a server that says not to retry", httpError(500, "No", { "x-should-retry": "false" }), /answered 500/],
  ["a wait of an hour", httpError(429, "No", { "retry-after": "3600" }), /asks for a wait of 60 min/],
] as const)("%s is not retried", async ([, reply, message], { world }) => {
  const run = await world.ask("hi", [reply]);

  expect(run.stdout).toMatch(message);
  expect([run.code, run.model.requests.length]).toEqual([1, 1]);
});

test("retries are bounded, back off, and obey the server's wait", async ({ world }) => {
  const script = [httpError(529, "Busy", { "retry-after-ms": "7" }), httpError(529), httpError(529), httpError(529)];
  const args = ["--output-format", "stream-json", "--verbose", "--settings", '{"limits":{"retryDelayMs":8}}'];

  const run = await world.ask("hi", script, { args, env: { CLAUDE_CODE_MAX_RETRIES: "3" } });

  const delays = run
    .lines()
    .filter((line) => line.subtype === "api_retry")
    .map((line) => line.retry_delay_ms);
  expect(delays).toEqual([7, expect.closeTo(14, -0.7), expect.closeTo(28, -1)]);
  expect([run.code, run.model.requests.length]).toEqual([1, 4]);
});

test("a reply that never begins times out and is retried", async ({ world }) => {
  const run = await world.ask("hi", (request) => (request.index === 0 ? hang() : say("ok")), {
    args: QUICK_RETRIES,
    env: { API_TIMEOUT_MS: "300" },
  });

  expect([run.stdout, run.stderr]).toEqual(["ok\n", expect.stringContaining("timed out")]);
});

test("an interrupt ends the wait between retries", async ({ world }) => {
  const model = await world.serve([httpError(429, "Wait", { "retry-after": "200" })]);
  const running = world.spawn(["-p", "hi"]);
  const exited = running.end();
  await until(() => model.requests[0]?.answeredAt);

  running.kill("SIGINT");

  expect((await exited).code).not.toBe(0);
  expect(model.requests).toHaveLength(1);
});

test("a tool runs once when the reply that called it is cut and sent again", async ({ world }) => {
  const append = call("Bash", { command: "echo ran >> log" });
  const args = ["--allowedTools", "Bash", ...QUICK_RETRIES];

  await world.ask("hi", [{ ...append, endAfter: 4 }, append, httpError(500), say("ok")], { args });

  expect(world.read("log")).toBe("ran\n");
});

test("fallback models take over in order, each with a request that it accepts", async ({ world }) => {
  const args = ["--fallback-model", "opus,sonnet,claude-haiku-4-5", "--effort", "max", ...QUICK_RETRIES];
  const script = [httpError(529), httpError(529), httpError(529), httpError(404), say("ok")];

  const { stdout, stderr, model } = await world.ask("hi", script, { args });

  expect(model.requests.map(({ body }) => body.model.replace("claude-", ""))).toEqual([
    ...Array(3).fill("opus-5-6"),
    "sonnet-5-6",
    "haiku-4-5",
  ]);
  expect(model.lastRequest.body.output_config).toBeUndefined();
  expect([stdout, stderr]).toEqual(["ok\n", expect.stringContaining("Switching to claude-haiku-4-5")]);
});
