import { call, expect, httpError, newTextOf, type RecordedRequest, say, test, textOf } from "../support/fixture.ts";
import {
  ALLOW_BASH,
  asksForSummary,
  cachedParts,
  filling,
  printing,
  SIGNING_MODEL,
  SMALL_MODEL,
  summary,
} from "./helpers.ts";

const args = [...SMALL_MODEL, ...ALLOW_BASH];
const tooLong = httpError(400, "prompt is too long: 200100 tokens > 200000 maximum");
const directoryIn = (request: RecordedRequest) => /saved as text in (\S+?)\.? /.exec(textOf(request))?.[1];

test.for([
  [166_000, 0],
  [167_000, 1],
] as const)("at %i tokens of a 200K window there are %i compactions", async ([tokens, compactions], { world }) => {
  const script = [printing("a", 10, filling(tokens)), ...(compactions ? [summary()] : []), say("done")];
  const { model, stdout, stderr } = await world.ask("go", script, { args });

  expect(model.requests.filter(asksForSummary)).toHaveLength(compactions);
  expect(stdout).toBe("done\n");
  if (!compactions) expect(stderr).toContain("It is compacted at 167000");
});

test("the summary request shares the cache, and only its summary block comes back", async ({ world }) => {
  const script = [printing("a", 10, filling(170_000)), summary("Half done."), say("done")];
  const { model } = await world.ask("go", script, { args });

  const before = cachedParts(model.request(0));
  expect(cachedParts(model.request(1)).slice(0, before.length)).toEqual(before);
  expect(model.request(1).body.thinking).toEqual(model.request(0).body.thinking);
  expect(textOf(model.lastRequest)).toContain("Half done.");
  expect(textOf(model.lastRequest)).not.toMatch(/Scratch work|summar/i);
});

test("C1: a turn and its summary request are both too long", async ({ world }) => {
  const work = ["first", "second", "third", "fourth", "fifth"].map((tag) => printing(tag, 200));
  const { model, stdout } = await world.ask("the task", [...work, tooLong, tooLong, summary(), say("done")], { args });

  expect(textOf(model.request(6))).toContain("first...");
  expect(textOf(model.request(7))).not.toContain("first...");
  expect(textOf(model.request(7))).toContain("fifth...");
  expect(textOf(model.lastRequest)).toContain("the task");
  expect(stdout).toBe("done\n");
});

test("C1: a prompt larger than the window stops with advice, and /compact gets past it", async ({ world }) => {
  const model = await world.serve((request) => (asksForSummary(request) ? summary() : say("done")), {
    window: 200_000,
    allowFaults: /too long/,
  });
  const stopped = await world.run(["-p", ...args], { stdin: "a long paste ".repeat(70_000) });
  expect([stopped.code, model.requests.length]).toEqual([1, 0]);
  expect(stopped.stdout).toMatch(/context is full.*your messages.*\/compact/);

  expect((await world.run(["-p", "-c", "/compact", ...args])).stdout).toContain("Compacted");
  expect((await world.run(["-p", "-c", "go on", ...args])).stdout).toBe("done\n");
});

test("C2: instruction files that fill the window stop the compacting", async ({ world }) => {
  world.write({ "CLAUDE.md": "Follow this rule with care.\n".repeat(1200) });
  const { model, stdout, code } = await world.ask(
    "go",
    (request) => (asksForSummary(request) ? summary() : printing("a", 10)),
    {
      args,
      billed: true,
      env: { CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: "5" },
    },
  );

  expect(model.requests.filter(asksForSummary)).toHaveLength(3);
  expect(stdout).toMatch(/Most of it is instructions \(\d+\)/);
  expect(code).toBe(1);
});

test("C3: the rules and the user's messages outlast summaries that omit them", async ({ world }) => {
  world.write({ "CLAUDE.md": "use pnpm\n" });
  const full = filling(170_000);
  const model = await world.serve([
    say("one done", full),
    summary(),
    printing("a", 10, full),
    summary(),
    say("two done"),
  ]);
  await world.run(["-p", "task one: $& {{summary}}", ...args]);
  await world.run(["-p", "-c", "task two, exactly so", ...args]);

  for (const request of [model.request(2), model.request(4)]) {
    expect(textOf(request)).toContain("use pnpm");
    expect(textOf(request)).toContain("task one: $& {{summary}}\ntask two, exactly so");
  }
});

test("recent files and the todo list come back after a compaction", async ({ world }) => {
  world.write({ "a.txt": "the file's text\n" });
  const todos = [{ content: "Polish the lid", status: "in_progress", activeForm: "Polishing" }];
  const script = [
    call("TodoWrite", { todos }),
    call("Read", { file_path: world.path("a.txt") }, filling(170_000)),
    summary(),
    say("done"),
  ];
  const { model } = await world.ask("go", script, { args });

  expect(textOf(model.lastRequest)).toContain("the file's text");
  expect(textOf(model.lastRequest)).toContain("Polish the lid");
});

test.for([[[]], [["--no-session-persistence"]]])(
  "the model can search what was compacted away %j",
  async ([flags = []], { world }) => {
    const search = (request: RecordedRequest) =>
      call("Grep", { pattern: "00007 needle", path: directoryIn(request), output_mode: "content" });
    const script = [printing("needle", 100, filling(170_000)), summary(), search, say("done")];
    const { model } = await world.ask("go", script, { args: [...args, ...flags] });

    expect(textOf(model.request(2))).not.toContain("needle");
    expect(model.results().at(-1)).toMatchObject({ isError: false, text: expect.stringContaining("00007 needle") });
    expect(world.exists(directoryIn(model.request(2)) ?? "")).toBe(flags.length === 0);
  },
);

test("/compact passes on its instructions, and a compaction can be inspected and undone", async ({ world }) => {
  const model = await world.serve([say("first answer"), summary("Brief notes."), say("second answer"), say("third")], {
    signed: true,
  });
  const run = async (prompt: string) =>
    (await world.run(["-p", prompt, ...SIGNING_MODEL, ...(model.requests.length ? ["-c"] : [])])).stdout;
  await run("first question");

  expect(await run("/compact mind the dates")).toContain("Compacted from");
  expect(newTextOf(model.lastRequest)).toContain("mind the dates");
  await run("second question");
  expect(textOf(model.lastRequest)).not.toContain("first answer");
  expect(await run("/compaction")).toContain("Brief notes.");

  expect(await run("/compaction undo")).toContain("undone");
  await run("third question");
  expect(textOf(model.lastRequest)).toMatch(/first answer.*second question.*second answer.*third question/s);
  expect(textOf(model.lastRequest)).not.toContain("Brief notes.");
  expect(await run("/compaction undo")).toContain("has no compaction");
});

test("a failed summary loses nothing, and the work goes on while there is room", async ({ world }) => {
  const script = [printing("kept", 10, filling(170_000)), call("Bash", { command: "touch ran" }), say(""), say("done")];
  const { model, stdout, stderr } = await world.ask("go", script, { args });

  expect(stderr).toContain("Auto-compaction failed");
  expect(textOf(model.lastRequest)).toContain("kept...");
  expect([stdout, world.exists("ran")]).toEqual(["done\n", false]);
});

test("the hard stop keeps the conversation, and /compact still works", async ({ world }) => {
  world.env.DISABLE_AUTO_COMPACT = "1";
  const model = await world.serve([printing("a", 10, filling(197_000)), summary(), say("done")]);

  const stopped = await world.run(["-p", "go", ...args]);
  expect([stopped.code, model.requests.length]).toEqual([1, 1]);
  expect(stopped.stdout).toContain("requests stop at 197000");

  await world.run(["-p", "-c", "/compact", ...args]);
  expect((await world.run(["-p", "-c", "go on", ...args])).stdout).toBe("done\n");
});

test.for([
  [{}, "Warning at 147,000; auto-compaction at 167,000; hard stop at 197,000."],
  [{ CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: "50" }, "auto-compaction at 90,000;"],
  [{ CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: "99" }, "auto-compaction at 167,000;"],
  [{ CLAUDE_CODE_MAX_OUTPUT_TOKENS: "8000" }, "auto-compaction at 179,000;"],
  [{ CLAUDE_CODE_BLOCKING_LIMIT_OVERRIDE: "199000" }, "hard stop at 199,000."],
  [{ CLAUDE_CODE_AUTO_COMPACT_WINDOW: "50000" }, "Warning at 23,500; auto-compaction at 33,500;"],
  [{ DISABLE_AUTO_COMPACT: "true" }, "auto-compaction is off"],
] as const)("/context gives the thresholds under %j", async ([env, expected], { world }) => {
  expect((await world.ask("/context", [], { args, env })).stdout).toContain(expected);
});

test.for([
  ["CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", "0"],
  ["CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", "150"],
  ["CLAUDE_CODE_BLOCKING_LIMIT_OVERRIDE", "-5"],
  ["CLAUDE_CODE_MAX_OUTPUT_TOKENS", "lots"],
  ["DISABLE_AUTO_COMPACT", "perhaps"],
] as const)("%s=%s is refused by name", async ([name, value], { world }) => {
  const { stdout, stderr, code } = await world.ask("go", [], { args, env: { [name]: value } });

  expect(stdout + stderr).toContain(name);
  expect(code).toBe(1);
});

test("hooks see a compaction: PreCompact adds instructions, and SessionStart adds context", async ({ world }) => {
  const hook = (command: string, matcher?: string) => [{ matcher, hooks: [{ type: "command", command }] }];
  const hooks = {
    PreCompact: hook("cat > pre.json; echo mind the lid"),
    PostCompact: hook("cat > post.json"),
    SessionStart: hook("echo welcome back", "compact"),
  };
  world.settings("user", { hooks });
  const { model } = await world.ask("go", [printing("a", 10, filling(170_000)), summary("Notes."), say("done")], {
    args,
  });

  expect(world.readJson("pre.json")).toMatchObject({ trigger: "auto", custom_instructions: null });
  expect(world.readJson("post.json")).toMatchObject({ trigger: "auto", compact_summary: "Notes." });
  expect(newTextOf(model.request(1))).toContain("mind the lid");
  expect(textOf(model.lastRequest).match(/welcome back/g)).toHaveLength(1);
});

test("a PreCompact hook can cancel a compaction", async ({ world }) => {
  world.settings("user", {
    hooks: { PreCompact: [{ hooks: [{ type: "command", command: "echo not now >&2; exit 2" }] }] },
  });
  await world.ask("go", [say("done")]);

  expect((await world.run(["-p", "-c", "/compact"])).stdout).toMatch(/cancelled the compaction.*not now/);
});

test("a long run is compacted once its folded steps pass their limit", async ({ world }) => {
  world.settings("user", { limits: { foldedStepsMaxTokens: 1000, foldMinSavingTokens: 500 } });
  let round = 0;
  const step = () => (++round > 30 ? say("done") : printing(`run${round}`, 6000, { text: "A thought. ".repeat(40) }));
  const { model, stdout } = await world.ask("go", (request) => (asksForSummary(request) ? summary() : step()), {
    args,
    billed: true,
  });

  const asked = model.requests.filter(asksForSummary);
  expect(asked.length).toBeGreaterThan(0);
  expect(asked.every((request) => textOf(request).includes("<earlier_steps>") && request.bytes < 200_000)).toBe(true);
  expect(stdout).toBe("done\n");
});

test("a 16K window goes on without end, and is never overrun", async ({ world }) => {
  let round = 0;
  const step = () => (++round > 40 ? say("done") : printing(`run${round}`, round % 5 ? 1200 : 7000));
  const { model, stdout } = await world.ask("go", (request) => (asksForSummary(request) ? summary() : step()), {
    args,
    window: 16_000,
    env: { CLAUDE_CODE_AUTO_COMPACT_WINDOW: "16000" },
  });

  expect(stdout).toBe("done\n");
  expect(model.results().filter(({ text }) => text.startsWith("[Output too large"))).not.toEqual([]);
});
