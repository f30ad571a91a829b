import { call, expect, newTextOf, say, test, textOf } from "../support/fixture.ts";

const args = ["--allowedTools", "Write"];
const writing = (path: string, stop: string) => call("Write", { file_path: path, content: "x" }, { stop });

test("stop_sequence finishes the turn", async ({ world }) => {
  const run = await world.ask("hi", [say("first", { stop: "stop_sequence" })]);

  expect([run.stdout, run.code]).toEqual(["first\n", 0]);
});

test("an empty reply is not stored, and the model is nudged", async ({ world }) => {
  const { stdout, model } = await world.ask("hi", [{}, say("ok")]);

  expect(stdout).toBe("ok\n");
  expect(model.lastRequest.body.messages.map(({ role }) => role)).not.toContain("assistant");
  expect(textOf(model.lastRequest)).toContain("empty");
});

test.for(["pause_turn", "compaction"])("%s sends the reply back with nothing added", async (stop, { world }) => {
  const { stdout, model } = await world.ask("hi", [say("Searching.", { stop }), say(" Found.")]);

  expect(stdout).toBe(stop === "pause_turn" ? "Searching. Found.\n" : " Found.\n");
  expect(model.lastRequest.body.messages.at(-1)).toMatchObject({
    role: "assistant",
    content: [{ text: "Searching." }],
  });
});

test("refusal shows the reason, runs nothing and is not retried", async ({ world }) => {
  const stopDetails = { category: "cyber", explanation: "Not this." };

  const run = await world.ask("hi", [{ ...writing(world.path("a"), "refusal"), stopDetails }], { args });

  expect(run.stdout).toContain("cyber: Not this.");
  expect([run.code, world.exists("a")]).toEqual([1, false]);
});

test.for(["max_tokens", "schema_enforcement_failed", "server_timeout"])("%s runs no call", async (stop, { world }) => {
  const { stdout, model } = await world.ask("hi", [writing(world.path("a"), stop), say("ok")], { args });

  expect([stdout, world.exists("a"), model.results()]).toEqual(["ok\n", false, []]);
  expect(newTextOf(model.lastRequest)).toMatch(/length limit|schema/);
});

test("model_context_window_exceeded compacts, and runs no call", async ({ world }) => {
  const cutOff = { ...writing(world.path("a"), "model_context_window_exceeded"), text: "Starting." };

  const { stdout } = await world.ask("hi", (request) => (request.index === 0 ? cutOff : say("ok")), { args });

  expect([stdout, world.exists("a")]).toEqual(["ok\n", false]);
  expect(JSON.stringify(world.transcript())).toContain("compact");
});

test("end_turn beside a call still runs it", async ({ world }) => {
  await world.ask("hi", [writing(world.path("a"), "end_turn"), say("ok")], { args });

  expect(world.read("a")).toBe("x");
});

test("a model that keeps hitting its output limit is stopped", async ({ world }) => {
  const run = await world.ask("hi", () => say("more", { stop: "max_tokens" }));

  expect([run.stdout, run.code]).toEqual([expect.stringContaining("CLAUDE_CODE_MAX_OUTPUT_TOKENS"), 1]);
});
