import { appendFileSync, readdirSync, statSync, utimesSync } from "node:fs";
import { call, expect, forSeeds, hang, say, test, textOf, until, type World } from "../support/fixture.ts";

const ALLOW_BASH = ["--allowedTools", "Bash"];

async function talk(world: World, turns: number) {
  const model = await world.serve((request) => say(`answer ${request.index}.`));
  for (let turn = 0; turn < turns; turn++) await world.run(["-p", `question ${turn}.`, ...(turn ? ["-c"] : [])]);
  return model;
}

function age(path: string, days: number) {
  const then = new Date(Date.now() - days * 86_400_000);
  utimesSync(path, then, then);
}

test("a transcript is private, versioned, only appended to, and in the shape that usage tools read", async ({
  world,
}) => {
  await talk(world, 1);
  const path = world.transcriptPath();
  const before = world.read(path);
  await world.run(["-p", "-c", "more"]);

  expect(world.read(path).startsWith(before)).toBe(true);
  expect(statSync(path).mode & 0o777).toBe(0o600);
  expect(world.transcript().every(({ format }) => format === 1)).toBe(true);
  expect(world.transcript().find(({ type }) => type === "assistant")).toMatchObject({
    timestamp: expect.stringMatching(/^\d{4}-.*Z$/),
    sessionId: expect.any(String),
    requestId: "req_0",
    cwd: world.project,
    costUSD: expect.any(Number),
    message: { id: expect.any(String), model: expect.any(String), usage: { input_tokens: 100, output_tokens: 10 } },
  });
});

test("after SIGKILL at any moment --continue works, and no finished message is lost", async ({ world }) => {
  const model = await world.serve(({ index, body }) =>
    textOf(body.messages.findLast(({ role }) => role === "user")).includes("report")
      ? say("fine")
      : call("Bash", { command: `echo out${index}.` }),
  );
  await world.run(["-p", "report"]);

  await forSeeds(6, async (random) => {
    const target = model.requests.length + random.int(0, 4);
    const running = world.spawn(["-p", "-c", "work", ...ALLOW_BASH]);
    void running.end();
    await until(() => model.requests.length >= target);
    await Bun.sleep(random.int(0, 15));
    await running.kill("SIGKILL");
    const sent = textOf(model.lastRequest).match(/out\d+\./g) ?? [];

    expect((await world.run(["-p", "-c", "report"])).stdout).toBe("fine\n");
    expect(textOf(model.lastRequest).match(/out\d+\./g) ?? []).toEqual(expect.arrayContaining(sent));
  });
});

test("a torn last line is mentioned once and loses nothing else", async ({ world }) => {
  const model = await talk(world, 1);
  appendFileSync(world.transcriptPath(), '{"type":"user","message":{"role":"us');

  expect((await world.run(["-p", "-c", "second"])).stderr).toContain("cut short");
  expect((await world.run(["-p", "-c", "third"])).stderr).toBe("");
  expect(textOf(model.lastRequest)).toMatch(/question 0.*answer 0.*second.*answer 1.*third/s);
});

test("U1: a dangling parent loses no turn, and the repair is mentioned", async ({ world }) => {
  const model = await talk(world, 10);
  const entries = world.transcript();
  Object.assign(entries.filter(({ type }) => type === "user")[5] ?? {}, { parentUuid: "gone" });
  world.write({ [world.transcriptPath()]: `\ufeff${entries.map((entry) => JSON.stringify(entry)).join("\r\n\r\n")}` });

  const { stderr } = await world.run(["-p", "-c", "last"]);
  expect(textOf(model.lastRequest).match(/(question|answer) \d\./g)).toHaveLength(20);
  expect(stderr).toContain("Repaired 1 broken link");
});

test("U2: old transcripts go only when the user's own settings say so, with a notice", async ({ world }) => {
  await talk(world, 1);
  const old = world.transcriptPath();
  age(old, 60);
  world.settings("project", { cleanupPeriodDays: 1 });
  await world.run(["-p", "hello", "--trust"]);
  expect(world.exists(old)).toBe(true);

  world.settings("user", { cleanupPeriodDays: 30 });
  const { stderr } = await world.run(["-p", "hello"]);
  expect(stderr).toContain("Deleted 1 conversation");
  expect([world.exists(old), world.exists(old.replace(".jsonl", "")), world.transcriptPaths().length]).toEqual([
    false,
    false,
    2,
  ]);
});

test("a second process cannot write to an open conversation, but can fork it", async ({ world }) => {
  const model = await world.serve([hang(), say("forked")]);
  void world
    .spawn(["-p", "first"])
    .end()
    .catch(() => {});
  await until(() => model.requests.length === 1);

  const refused = await world.run(["-p", "-c", "second"]);
  expect([refused.code, refused.stderr]).toEqual([1, expect.stringContaining("--fork-session")]);
  expect((await world.run(["-p", "-c", "second", "--fork-session"])).stdout).toBe("forked\n");
  expect(textOf(model.lastRequest)).toMatch(/first.*second/s);
});

test("a fork can read what its source saved to disk", async ({ world }) => {
  world.settings("user", { limits: { messageResultsMaxChars: 5000 } });
  const model = await world.serve([
    call("Bash", { command: "seq 3000" }),
    say("done"),
    (request) => call("Read", { file_path: /All of it is in (\S+\.txt)/.exec(textOf(request))?.[1], offset: 2999 }),
    say("done"),
  ]);
  await world.run(["-p", "go", ...ALLOW_BASH]);
  await world.run(["-p", "-c", "--fork-session", "more"]);

  expect(model.results().at(-1)).toMatchObject({ isError: false, text: expect.stringContaining("3000") });
});

test("a disk that fills gives one message, and the conversation can go on later", async ({ world }) => {
  const model = await talk(world, 1);
  const blocks = Math.ceil(statSync(world.transcriptPath()).size / 1024) + 1;
  const wrap = ["bash", "-c", `trap '' XFSZ; ulimit -f ${blocks}; exec "$@"`, "bash"];
  const { stdout, stderr, code } = await world.run(["-p", "-c", "long ".repeat(1000)], { wrap });

  expect(stdout + stderr).toMatch(/^Cannot write the transcript .*free disk space.*\n$/);
  expect(code).toBe(1);
  await world.run(["-p", "-c", "again"]);
  expect(textOf(model.lastRequest)).toMatch(/question 0.*answer 0.*again/s);
});

test("a transcript of a newer format is refused untouched", async ({ world }) => {
  await talk(world, 1);
  const path = world.transcriptPath();
  const newer = world.read(path).replaceAll('"format":1', '"format":2');
  world.write({ [path]: newer });

  expect((await world.run(["-p", "-c", "more"])).stderr).toContain("newer rein");
  expect(world.read(path)).toBe(newer);
});

test("--no-session-persistence leaves nothing behind", async ({ world }) => {
  world.settings("user", { limits: { messageResultsMaxChars: 5000 } });
  await world.ask("go", [call("Bash", { command: "seq 3000" }), say("done")], {
    args: ["--no-session-persistence", ...ALLOW_BASH],
  });

  expect(world.exists("~/.rein/projects")).toBe(false);
  expect(readdirSync(world.tmp)).toEqual([]);
});

test("a conversation is found by its name from another directory", async ({ world }) => {
  const model = await world.serve([say("one"), say("two")]);
  await world.run(["-p", "first", "--name", "the lid"]);
  await world.run(["-p", "--resume", "the lid", "second"], { cwd: world.home });

  expect(textOf(model.lastRequest)).toMatch(/first.*one.*second/s);
});
