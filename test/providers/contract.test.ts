import { API_KEY, call, calls, describe, expect, httpError, say, test, textOf } from "../support/fixture.ts";
import { PROVIDERS, QUICK_RETRIES, serveAs } from "./support/providers.ts";

const PIXEL = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);

describe.for(PROVIDERS)("$name", (provider) => {
  test("streams a conversation with thinking, parallel calls, an image and usage", async ({ world }) => {
    world.write({ "a.txt": "añil 東京\n", "dot.png": PIXEL });
    const reads = calls(
      call("Read", { file_path: world.path("a.txt") }),
      call("Read", { file_path: world.path("dot.png") }),
    );
    const model = await serveAs(world, provider, [
      { ...reads, thinking: "Read both.", deltaSize: 3 },
      say("Done: 東京 🙂", { deltaSize: 2, usage: { cache_read_input_tokens: 40 } }),
    ]);

    const run = await world.run(["-p", "look", "--output-format", "json", "--dump-requests", world.path("~/dump")]);

    expect(run.json()).toMatchObject({
      result: "Done: 東京 🙂",
      usage: { input_tokens: 200, output_tokens: 20, cache_read_input_tokens: 40 },
    });
    const { body, headers, raw } = model.lastRequest;
    expect(body.model).toBe(provider.model);
    expect(model.results()[0]?.text).toContain("añil 東京");
    expect(raw).toContain("Read both.");
    expect(JSON.stringify(body.messages)).toContain('"type":"image"');
    expect(world.read("~/dump/0002.json")).toBe(raw);
    expect(headers["user-agent"]).toMatch(/^rein\/\d/);
    expect(JSON.stringify(headers)).not.toMatch(new RegExp(`stainless|traceparent|unused|${API_KEY}`));
    expect(body.metadata).toBeUndefined();
  });

  test("retries refusals and broken streams, and keeps only the whole reply", async ({ world }) => {
    const model = await serveAs(world, provider, [
      httpError(429, "Slow down", { "retry-after": "0" }),
      httpError(529),
      httpError(500),
      say("lost", { streamError: { after: 3 } }),
      say("lost", { endAfter: 3 }),
      say("lost", { cutAfter: 3 }),
      say("whole"),
    ]);

    const run = await world.run(["-p", "hi", ...QUICK_RETRIES]);

    expect([run.stdout, run.code]).toEqual(["whole\n", 0]);
    expect(new Set(model.requests.map(({ raw }) => raw)).size).toBe(1);
  });

  test("A6: a stream that stalls inside a call is retried, and the partial call never runs", async ({ world }) => {
    const write = call("Write", { file_path: world.path("never.txt"), content: "x" }, { deltaSize: 5, stallAfter: 4 });
    const model = await serveAs(world, provider, (request) => (request.index === 0 ? write : say("recovered")));

    const run = await world.run(["-p", "hi", "--allowedTools", "Write", ...QUICK_RETRIES], {
      env: { CLAUDE_STREAM_IDLE_TIMEOUT_MS: "300" },
    });

    expect(run.stdout).toBe("recovered\n");
    expect(run.stderr).toMatch(/went silent.*Retry 1 of 10/);
    expect([world.exists("never.txt"), model.results()]).toEqual([false, []]);
  });

  test("unreadable arguments and cut-off calls do not run", async ({ world }) => {
    const input = { file_path: world.path("never.txt"), content: "x" };
    const model = await serveAs(world, provider, [
      { calls: [{ name: "Write", input, rawInput: '{"file_path": oops' }] },
      call("Write", input, { text: "Writing.", stop: "max_tokens" }),
      say("ok"),
    ]);

    const run = await world.run(["-p", "hi", "--allowedTools", "Write"]);

    expect([run.stdout, world.exists("never.txt")]).toEqual(["ok\n", false]);
    expect(model.results().map(({ text }) => text)).toEqual([expect.stringContaining("not a JSON object")]);
    expect(textOf(model.lastRequest)).toContain("length limit");
  });

  test("refused credentials end the run with the next step", async ({ world }) => {
    const model = await serveAs(world, provider, [], { key: "another-key", allowFaults: /invalid x-api-key/ });

    const run = await world.run(["-p", "hi"]);

    expect(run.code).toBe(1);
    expect(run.stdout).toMatch(
      /^127\.0\.0\.1:\d+ answered 401: invalid x-api-key\. Check the credentials from .*login`\.\n$/,
    );
    expect(model.requests.length).toBeLessThanOrEqual(2);
  });
});
