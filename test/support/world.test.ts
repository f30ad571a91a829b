import { expect, forSeeds, isAlive, Random, say, test, until, World } from "./fixture.ts";

const shell = { program: "/bin/sh" };

test("a run sees only the world's environment, and reports its output and status", async ({ world }) => {
  process.env.LEAKED_FROM_THE_TEST = "1";
  const { stdout } = await world.run([], {
    program: "/usr/bin/env",
    env: { EXTRA: "1", ANTHROPIC_API_KEY: undefined },
  });
  expect(stdout).toContain(`HOME=${world.home}\n`);
  expect(stdout).toContain("EXTRA=1");
  expect(stdout).not.toMatch(/LEAKED|ANTHROPIC_API_KEY/);
  expect(await world.run(["-c", "pwd; echo oops >&2; exit 3"], shell)).toMatchObject({
    code: 3,
    stdout: `${world.project}\n`,
    stderr: "oops\n",
  });
});

test("large input arrives whole, and unread input is no error", async ({ world }) => {
  const stdin = "é漢😀".repeat(300_000);
  expect((await world.run(["-c", "cat"], { ...shell, stdin })).stdout === stdin).toBe(true);
  expect((await world.run(["-c", "exit 2"], { ...shell, stdin })).code).toBe(2);
});

test("ask runs print mode against a new server", async ({ world }) => {
  world.write({
    "client.js": `#!${process.execPath}
      const body = { model: "m", max_tokens: 9, messages: [{ role: "user", content: process.argv[3] }] };
      const init = { method: "POST", headers: { "anthropic-version": "2023-06-01" }, body: JSON.stringify(body) };
      console.log(await (await fetch(process.env.ANTHROPIC_BASE_URL + "/v1/messages", init)).text());`,
  });
  const { model, json } = await world.ask("hello", [say("hi")], { program: world.path("client.js") });
  expect(json().content).toEqual([{ type: "text", text: "hi" }]);
  expect(model.lastRequest.body.messages[0].content).toBe("hello");
});

test("a conversation reads lines in order, and a signal is reported", async ({ world }) => {
  const cat = world.spawn([], { program: "/bin/cat" });
  for (const n of [1, 2, 3]) cat.send({ type: n === 2 ? "other" : "result", n });
  expect(await cat.waitForLine({ type: "result" })).toMatchObject({ n: 1 });
  expect(await cat.waitForLine({ type: "result" })).toMatchObject({ n: 3 });
  expect(await cat.kill("SIGINT")).toMatchObject({ code: null, signal: "SIGINT" });
  await expect(cat.waitForLine()).rejects.toThrow("ended without");
});

test("files, settings, git and transcripts land where rein looks", ({ world }) => {
  world.settings("managed", { model: "x" });
  world.initGit({ "a/b.txt": "b" });
  world.write({ "~/.rein/projects/slug/abc.jsonl": '{"n":1}\n' });
  expect(world.readJson(`${world.env.REIN_MANAGED_DIR}/managed-settings.json`)).toEqual({ model: "x" });
  expect(world.git("ls-files")).toBe("a/b.txt");
  expect(world.transcript("abc")).toEqual([{ n: 1 }]);
});

test("clean-up ends descendants in other sessions, and removes the files", async () => {
  const world = await World.create();
  const running = world.spawn(["-c", "setsid sleep 100 & echo $!; wait"], shell);
  const pid = Number(await until(() => running.stdout));
  expect(isAlive(pid)).toBe(true);
  await world.destroy();
  expect([isAlive(pid), isAlive(running.pid), world.exists(".")]).toEqual([false, false, false]);
});

test.fails("a refused request fails the test", async ({ world }) => {
  await fetch(`${world.env.ANTHROPIC_BASE_URL}/v1/messages`, { method: "POST", body: "{}" });
});

test("the terminal takes keys, pastes and a new size, and keeps colours and scrollback", async ({ world }) => {
  const script = `seq 40; printf '\\033[31mred\\033[0m\\n'; read a; read b; echo "got $a $b"; read c; stty size; exit 4`;
  const terminal = world.terminal(["-c", script], { ...shell, rows: 10 });
  await terminal.waitFor("red");
  expect(terminal.screen({ colors: true })).toContain("\u001b[31mred");
  expect(terminal.screen()).not.toMatch(/^1$/m);
  expect(terminal.scrollback()).toMatch(/^1\n2\n/);
  expect(terminal.cursor()).toEqual({ x: 0, y: 9, visible: true });
  terminal.submit("-é;");
  terminal.paste("漢\n");
  await terminal.waitFor("got -é; 漢");
  terminal.resize(60, 20);
  terminal.press("Enter");
  await terminal.waitFor("20 60");
  expect(await terminal.waitForExit()).toBe(4);
});

test("a seed repeats its values, and a failing seed is named", async () => {
  expect(new Random(7).text(50)).toBe(new Random(7).text(50));
  const random = new Random(1);
  expect(new Set(random.array(200, 200, () => random.int(1, 3)))).toEqual(new Set([1, 2, 3]));
  await expect(forSeeds(5, () => expect(1).toBe(2))).rejects.toThrow("Seed 1");
});
