import { summary } from "../context/helpers.ts";
import { BINARY, call, expect, hang, isAlive, newTextOf, say, test, until, type World } from "../support/fixture.ts";
import { Client, STREAM_FLAGS } from "./client.ts";

const SLEEP = call("Bash", { command: "echo $$ > pid; exec sleep 600" });
const pidIn = (world: World) => until(() => world.exists("pid") && Number(world.read("pid")));

test("a message for now ends the turn and goes before those for later", async ({ world }) => {
  const model = await world.serve([hang(), say("one"), say("two")]);
  const client = new Client(world);
  client.say("first");
  await until(() => model.requests.length === 1);
  client.say("eventually", { priority: "later" });
  client.say("urgent", { priority: "now" });
  await client.process.end();

  expect(newTextOf(model.request(1))).toContain("urgent");
  expect(newTextOf(model.request(2))).toContain("eventually");
});

test("an interrupt ends a command, a compaction and a hook callback, and the session goes on", async ({ world }) => {
  const model = await world.serve([SLEEP, hang(), summary(), call("Glob", { pattern: "*" }), say("done")]);
  const client = new Client(world, ["--dangerously-skip-permissions"]);
  await client.control("initialize", { hooks: { PreToolUse: [{ matcher: "Glob", hookCallbackIds: ["h"] }] } });
  const interrupted = async (prompt: string, begun: () => Promise<unknown>) => {
    client.say(prompt);
    await begun();
    await client.control("interrupt");
    expect(await client.nextResult()).toMatchObject({ subtype: "error_during_execution" });
  };

  await interrupted("sleep", () => pidIn(world));
  await until(() => !isAlive(Number(world.read("pid"))));
  await interrupted("/compact", () => until(() => model.requests.length === 2));
  await client.ask("/compact");
  await interrupted("look", () => client.nextRequest("hook_callback"));
  await client.control("interrupt");
  await client.control("rename_session", { title: "Tea" });

  expect(await client.ask("finish")).toMatchObject({ result: "done" });
  expect((await client.process.end()).code).toBe(0);
  expect(world.transcript()).toContainEqual(expect.objectContaining({ key: "title", value: "Tea" }));
});

test("when the reader goes away, commands end, SessionEnd runs and nothing is left behind", async ({ world }) => {
  world.settings("user", { hooks: { SessionEnd: [{ hooks: [{ type: "command", command: "touch ended" }] }] } });
  await world.serve([call("Bash", { command: "seq 50000" }), SLEEP]);
  const flags = [...STREAM_FLAGS, "--dangerously-skip-permissions", "--no-session-persistence"];
  // grep leaves once it has seen the second call.
  const pipeline = `"$0" "$@" | grep -q -m1 'sleep 600'; echo "\${PIPESTATUS[0]}"`;
  const running = world.spawn(["-c", pipeline, BINARY, ...flags], { program: "/bin/bash" });
  running.sendUser("go");
  const pid = await pidIn(world);
  const ping = { type: "control_request", request_id: "1", request: { subtype: "mcp_status" } };
  await until(() => running.stdout || void running.send(ping));

  expect((await running.end()).stdout).toBe("141\n");
  await until(() => !isAlive(pid));
  expect(world.exists("ended")).toBe(true);
  expect([...new Bun.Glob("rein-*").scanSync({ cwd: world.tmp, onlyFiles: false })]).toEqual([]);
});
