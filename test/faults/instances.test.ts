import { Client } from "../sdk/client.ts";
import { call, expect, hang, resultsOf, say, test, textOf, until } from "../support/fixture.ts";
import { ALLOW, expectOneMessage } from "./support.ts";

const numbers = Array.from({ length: 20 }, (_, index) => index);

test("G1: twenty instances in one project each keep their rule, file and transcript", async ({ world }) => {
  let arrived = 0;
  await world.serve(async (request) => {
    const number = /task (\d+)!/.exec(textOf(request))?.[1];
    const step = resultsOf(request).length;
    if (step === 1) return call("Bash", { command: `grep -c . ${number}.txt` });
    if (step === 2) return say(`done ${number}: ${resultsOf(request)[1].text.trim()}`);
    arrived++;
    await until(() => arrived === numbers.length, { timeoutMs: 50_000 });
    return call("Write", { file_path: world.path(`${number}.txt`), content: `${number}\n` });
  });

  const results = await Promise.all(
    numbers.map(async (number) => {
      const client = new Client(world, ["--permission-prompt-tool", "stdio"]);
      client.say(`task ${number}!`);
      await until(() => arrived === numbers.length, { timeoutMs: 50_000 });
      const { request, answer } = await client.nextRequest("can_use_tool");
      const rules = [{ toolName: "Bash", ruleContent: `make ${number}` }];
      const updatedPermissions = [{ type: "addRules", rules, behavior: "allow", destination: "localSettings" }];
      answer({ behavior: "allow", updatedInput: request.input, updatedPermissions });
      const result = await client.nextResult();
      await client.process.end();
      return result;
    }),
  );

  const { allow } = world.readJson(".claude/settings.local.json").permissions;
  expect(allow.toSorted()).toEqual(numbers.map((number) => `Bash(make ${number})`).toSorted());
  for (const [number, { result, session_id }] of results.entries()) {
    expect([result, world.read(`${number}.txt`)]).toEqual([`done ${number}: 1`, `${number}\n`]);
    expect(new Set(JSON.stringify(world.transcript(session_id)).match(/task \d+!/g))).toEqual(
      new Set([`task ${number}!`]),
    );
  }
}, 120_000);

test("a second instance is kept out of an open transcript, until the first has gone", async ({ world }) => {
  const id = crypto.randomUUID();
  // The command outlives its shell, and must not inherit the lock.
  const model = await world.serve([call("Bash", { command: "setsid sleep 300 &>/dev/null &" }), hang(), say("mine")]);
  const first = new Client(world, ["--session-id", id, ...ALLOW]);
  first.say("first");
  await until(() => model.requests.length === 2);
  const before = world.read(world.transcriptPath());

  for (const flags of [["--resume", id], ["--continue"]]) {
    expectOneMessage(await world.run(["-p", "second", ...flags]), /Another process has .* open.*--fork-session/);
  }
  expect(world.read(world.transcriptPath())).toBe(before);

  await first.process.kill("SIGKILL");
  expect((await world.run(["-p", "third", "--resume", id])).stdout).toBe("mine\n");
});

test("of two instances that start with one new id, only one writes", async ({ world }) => {
  const id = crypto.randomUUID();
  await world.serve(() => say("hello"));
  const [first, second] = [new Client(world, ["--session-id", id]), new Client(world, ["--session-id", id])];
  await Promise.all([first.control("initialize"), second.control("initialize")]);
  await first.ask("from the first");
  await first.process.end();

  expect(JSON.stringify(await second.ask("from the second"))).toMatch(/Another process began/);
  expect(world.read(world.transcriptPath())).not.toContain("from the second");
});
