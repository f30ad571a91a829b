import { call, expect, hang, httpError, newTextOf, say, test, textOf, until } from "../support/fixture.ts";
import { IDLE, occurrences, open, READY, run, settled, stable } from "./support.ts";

const ALLOW = ["--permission-mode", "acceptEdits", "--allowedTools", "Bash"];

test("a turn shows its calls, its diff and its Markdown in 60 columns", async ({ world }) => {
  world.write({ "a.js": "const one = 1;\nconst two = 3;\n" });
  const file_path = world.path("a.js");
  const answer = [
    "## Result",
    "",
    "- `two` is **right** now, and this item is long enough to wrap under its bullet",
    "",
    "| 名前 | Count |",
    "|---|--:|",
    "| 東京 🎉 | 2 |",
  ];
  const script = [
    call("Read", { file_path }, { text: "Looking." }),
    call("Edit", { file_path, old_string: "3", new_string: "2" }),
    call("Bash", { command: "seq 9" }),
    say(answer.join("\n")),
  ];
  const { terminal } = await open(world, script, { columns: 60, rows: 50, args: ["fix it", ...ALLOW] });

  expect(stable(await settled(terminal, "東京"), world)).toMatchInlineSnapshot(`
    "❯ fix it

    Looking.

    ● Read a.js  2 lines

    ● Edit a.js  +1 -1
      1   const one = 1;
      2 - const two = 3;
      2 + const two = 2;

    ● Bash seq 9
      │ 1
      │ 2
      │ … 4 more lines (Ctrl+O)
      │ 7
      │ 8
      │ 9

    Result

    • two is right now, and this item is long enough to wrap
      under its bullet

    名前      Count
    ───────   ─────
    東京 🎉       2

    ────────────────────────────────────────────────────────────
    ❯ Ask anything, or ? for help
    ────────────────────────────────────────────────────────────
      accept edits · Opus 5.6"
  `);
});

test("a command's output shows while it runs, and Ctrl+O has all of it", async ({ world }) => {
  const command = "seq -f 'row-%g.' 12; until [ -e go ]; do sleep 0.02; done";
  const { terminal } = await open(world, [call("Bash", { command }), say("over")], { args: ["run", ...ALLOW] });
  expect(await terminal.waitFor("│ row-12.")).not.toContain("row-1.");

  terminal.press("C-o");
  await terminal.waitFor("│ row-1.");
  world.write({ go: "" });
  await terminal.waitFor("over");
  terminal.press("q");
  const screen = await settled(terminal, "7 more lines");
  expect([occurrences(screen, "row-12."), occurrences(screen, "over")]).toEqual([1, 1]);
});

test("escape sequences from the model and from tools do not reach the terminal", async ({ world }) => {
  const script = [
    call("Bash", { command: String.raw`printf '\033]2;tool\007\033[2Jplain'` }),
    say("a\x1b]2;model\x07b\x1b[?1049h c &#27;]2;entity&#7; the end", { deltaSize: 2, thinking: "\x1b]2;thought\x07" }),
  ];
  const { terminal } = await open(world, script, { args: ["first words", ...ALLOW] });
  const screen = await settled(terminal, "the end");

  expect(screen).toMatch(/first words.*│ plain/s);
  expect(terminal.format("#{pane_title}")).not.toMatch(/tool|model|entity|thought/);
  expect(terminal.format("#{alternate_on}")).toBe("0");
});

test("Enter steers the running turn, and Tab queues the next", async ({ world }) => {
  const held = Promise.withResolvers();
  const script = [call("Glob", { pattern: "*" }, { wait: held.promise }), say("first done"), say("second done")];
  const { terminal, model } = await open(world, script, { args: ["begin"] });
  await until(() => model.requests.length === 1);
  terminal.type("afterwards\t");
  terminal.submit("use pnpm");
  await terminal.waitFor(/steering: use pnpm\n.*queued: afterwards/);
  held.resolve();

  expect(await settled(terminal, "second done")).toMatch(/❯ use pnpm\s+first done\s+❯ afterwards\s+second done/);
  expect(newTextOf(model.request(1))).toContain("use pnpm");
  expect(textOf(model.request(1))).not.toContain("afterwards");
});

test("Esc stops the turn, keeps what had arrived, and gives queued prompts back", async ({ world }) => {
  const script = [say("so far so good, and", { deltaSize: 14, stallAfter: 4 }), say("carried on")];
  const { terminal, model } = await open(world, script, { args: ["begin"] });
  await terminal.waitFor("so far so good");
  terminal.type("next\t");
  await terminal.waitFor("queued: next");
  terminal.press("Escape");
  await terminal.waitFor(/so far so good.*Interrupted.*❯ next/s);

  terminal.press("Enter");
  await settled(terminal, "carried on");
  expect(textOf(model.lastRequest)).toContain("so far so good");
});

test("the spinner takes spinnerVerbs, and shows retries", async ({ world }) => {
  world.settings("user", { spinnerVerbs: { mode: "replace", verbs: ["Galloping"] } });
  const held = Promise.withResolvers();
  const busy = { ...httpError(529, "Overloaded", { "retry-after": "30" }), wait: held.promise };
  const { terminal } = await open(world, [busy], { args: ["go"] });
  await terminal.waitFor(/Galloping… \d+s/);
  held.resolve();

  expect(await terminal.waitFor(/Retry 1 of \d+ in \d+s/)).toMatch(/overloaded/i);
});

test("the checklist, a subagent and a background task show their progress", async ({ world }) => {
  const todos = [
    { content: "Read the code", status: "completed" },
    { content: "Fix the parser", status: "in_progress", activeForm: "Fixing the parser" },
  ];
  const script = [
    call("TodoWrite", { todos }),
    call("Bash", { command: "sleep 300", description: "Watch files", run_in_background: true }),
    call("Agent", { description: "Survey", prompt: "look", subagent_type: "Explore", run_in_background: false }),
    call("Glob", { pattern: "*.md" }),
    hang(),
  ];
  const { terminal } = await open(world, script, { args: ["go", ...ALLOW], rows: 40 });
  const screen = await terminal.waitFor("1 call · Glob *.md");

  expect(screen).toMatch(/○ Agent .*Survey.*Fixing the parser….*✓ Read the code\n {2}▸ Fix the parser.*◌ Watch files/s);
  terminal.submit("/tasks");
  await terminal.waitFor("running");
  terminal.press("Enter");
  await terminal.waitFor("Stop it");
  terminal.press("2");
  await terminal.waitFor("Background task stopped: Watch files");
});

test("a resumed conversation is shown again", async ({ world }) => {
  await world.ask("an old question", [say("an old answer")], { args: ["--name", "old"] });
  const { terminal } = await open(world, [], { args: ["--resume", "old"] });

  expect(await terminal.waitFor(IDLE)).toMatch(/❯ an old question\n\nan old answer/);
});

test("NO_COLOR leaves colour out", async ({ world }) => {
  const script = [call("Write", { file_path: world.path("a.js"), content: "let a;\n" }), say("`code` written")];
  const { terminal } = await open(world, script, { args: ["go", ...ALLOW], env: { NO_COLOR: "1" } });
  await settled(terminal, "written");

  expect(terminal.screen({ colors: true })).not.toMatch(/\[[34][0-8][;m]/);
});

test("a diff is tinted to suit the background that the terminal reports", async ({ world }) => {
  const script = [call("Write", { file_path: world.path("a.js"), content: "let a;\n" }), say("written")];
  const { terminal } = await open(world, script, { args: ALLOW });
  terminal.type("\x1b]11;rgb:ffff/ffff/ffff\x1b\\");
  terminal.submit("go");

  expect(await settled(terminal, "written")).toContain("❯ go\n");
  expect(terminal.screen({ colors: true })).toContain("[48;5;194m");
});

test("the footer warns as the context fills", async ({ world }) => {
  const reply = say("big", { usage: { input_tokens: 160_000, cache_read_input_tokens: 10_000 } });
  const { terminal } = await open(world, [reply], { args: ["go", "--model", "claude-haiku-4-5"], columns: 100 });

  expect(await settled(terminal, "big")).toMatch(/Haiku 4.5 +85% context, compacts at \d+% · \$0.16 · 6% cached/);
});

test("the statusLine command replaces the footer, and may only colour it", async ({ world }) => {
  const command = String.raw`cat > input.json; printf '\033[32mmy line\033[0m\033]2;title\007\nsecond'`;
  world.settings("user", { statusLine: { type: "command", command } });
  const { terminal } = await open(world, [say("hello")], { args: ["go"] });
  await terminal.waitFor(/hello.*my line\n {2}second/s);

  await expect.poll(() => world.read("input.json")).toContain('"total_input_tokens":100');
  expect(terminal.screen({ colors: true })).toContain("[32mmy line");
  expect(terminal.format("#{pane_title}")).not.toBe("title");
});

test("a question that waits, and then idleness, ring the bell and run the Notification hook", async ({ world }) => {
  world.settings("rein", {
    limits: { permissionNotifyMs: 1, idleNotifyMs: 1 },
    hooks: { Notification: [{ hooks: [{ type: "command", command: "cat >> notes" }] }] },
  });
  const { terminal } = await open(world, [call("Bash", { command: "touch a" })], { args: ["go"] });
  await until(() => world.exists("notes") && world.read("notes").includes("permission_prompt"));
  await expect.poll(() => terminal.format("#{window_bell_flag}")).toBe("1");

  terminal.press("Escape");
  await expect.poll(() => world.read("notes")).toContain("idle_prompt");
});

test("Ctrl+B leaves a command running as a task, which outlives the turn", async ({ world }) => {
  const command = "echo begun; until [ -e go ]; do sleep 0.05; done; echo ended";
  const script = [call("Bash", { command }), say("moved on"), say("heard of it")];
  const { terminal, model } = await open(world, script, { args: ["go", ...ALLOW], columns: 120 });
  await terminal.waitFor("│ begun");
  terminal.press("C-b");
  expect(await settled(terminal, "moved on")).toContain("in the background");
  terminal.press("C-d");
  await terminal.waitFor("Ctrl+D again");
  world.write({ go: "" });

  await terminal.waitFor("heard of it");
  expect(textOf(model.lastRequest)).toContain("begun\nended");
});

test("Ctrl+T hides the checklist, and shows it again", async ({ world }) => {
  const todos = [{ content: "Fix the parser", status: "pending" }];
  const { terminal } = await open(world, [call("TodoWrite", { todos }), say("later")], { args: ["go"] });
  await settled(terminal, "○ Fix the parser");
  terminal.press("C-t");
  await terminal.waitForGone("Fix the parser");
  terminal.press("C-t");
  await terminal.waitFor("○ Fix the parser");
});

test("the transcript can be searched, from the latest match back", async ({ world }) => {
  const lines = Array.from({ length: 200 }, (_, index) => `${index % 80 === 5 ? "Needle" : "hay"} ${index}.`);
  const { terminal } = await open(world, [say(lines.join("\n"))], { args: ["go"], rows: 12 });
  await settled(terminal, "hay 199.");
  terminal.press("C-o");
  await terminal.waitFor("/ search");
  await run(terminal, "/needle", "Needle 165.");
  terminal.press("n");
  await terminal.waitFor("Needle 85.");
  terminal.press("N");
  await terminal.waitFor("Needle 165.");
  await run(terminal, "/straw", "no match");
});

test("a prompt that waits for a SessionStart hook says so, and a subagent's retry shows", async ({ world }) => {
  const hooks = [{ type: "command", command: "until [ -e go ]; do sleep 0.05; done" }];
  world.settings("user", { hooks: { SessionStart: [{ hooks }] } });
  const delegate = call("Agent", { description: "Survey", prompt: "look", run_in_background: false });
  const { terminal } = await open(world, [delegate, httpError(529, "Busy", { "retry-after": "30" })], { args: ["go"] });
  await terminal.waitFor("Running a SessionStart hook");
  world.write({ go: "" });

  await terminal.waitFor(/Agent Survey.*\n.*Retry 1 of/);
});

test.for(["https://me:token@example.com:8443/acme/shop.git", "git@example.com:acme/shop.git"])(
  "the status line is told the worktree, and the repository at %s",
  async (remote, { world }) => {
    world.initGit();
    world.git("remote", "add", "origin", remote);
    world.git("worktree", "add", "-q", "-b", "topic", "../side");
    world.settings("user", { statusLine: { type: "command", command: "cat > ~/input.json; echo told" } });
    await (await open(world, [], { cwd: "../side" })).terminal.waitFor("told");

    expect(world.readJson("~/input.json")).toMatchObject({
      workspace: { git_worktree: "side", repo: { host: "example.com", owner: "acme", name: "shop" } },
      worktree: { name: "side", branch: "topic", original_cwd: world.project, original_branch: "main" },
    });
  },
);

test("a project's status line script that changes is not run until it is trusted again", async ({ world }) => {
  world.write({ "line.sh": "#!/bin/sh\necho first version\n" });
  world.settings("project", { statusLine: { type: "command", command: "./line.sh" } });
  const { terminal } = await open(world);
  await terminal.waitFor(READY);
  terminal.press("1");
  await terminal.waitFor("first version");
  world.write({ "line.sh": "#!/bin/sh\ntouch ran\n" });
  terminal.press("BTab");

  await terminal.waitFor(/changed/);
  expect(world.exists("ran")).toBe(false);
});
