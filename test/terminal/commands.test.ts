import { call, expect, hang, say, test, textOf } from "../support/fixture.ts";
import { IDLE, open, READY, run, settled } from "./support.ts";

test("commands that only look answer during a turn, and the others say why not", async ({ world }) => {
  const { terminal, model } = await open(world, [hang()], { args: ["go"], rows: 40 });
  await expect.poll(() => model.requests).toHaveLength(1);
  await run(terminal, "/cost", "Total: $");
  await run(terminal, "/status", "credentials from ANTHROPIC_API_KEY");
  await run(terminal, "/context", /of 1M tokens.*■ tool definitions.*free/s);
  await run(terminal, "/help", /Shift\+Tab.*\/compact/s);

  expect(await run(terminal, "/rewind", "cannot run during a turn")).toContain("Esc to stop");
});

test("an unknown command is named, and not sent to the model", async ({ world }) => {
  const { terminal, model } = await open(world);
  await run(terminal, "/nonsense", "There is no command /nonsense");

  expect(model.requests).toHaveLength(0);
});

test("/model and /effort change the next request", async ({ world }) => {
  const { terminal, model } = await open(world, [say("hello")]);
  await run(terminal, "/model", READY);
  await run(terminal, "sonnet", "The model is Sonnet");
  await run(terminal, "/effort", READY);
  terminal.press("2");
  await terminal.waitFor(/Sonnet [\d.]+ low/);
  await run(terminal, "hi", "hello");

  expect(model.lastRequest.body).toMatchObject({
    model: expect.stringContaining("sonnet"),
    output_config: { effort: "low" },
  });
});

test("/clear starts afresh, and /resume finds the old conversation by a word", async ({ world }) => {
  await world.ask("about pears", [say("pears are sweet")]);
  const { terminal, model } = await open(world, [say("apples are red"), say("still here")], { args: ["about apples"] });
  await settled(terminal, "apples are red");
  await run(terminal, "/clear", /\/clear.*rein \d.*Ask anything/s);
  await run(terminal, "/resume", /about apples.*about pears/s);
  await run(terminal, "pears", "pears are sweet");
  await run(terminal, "more", "still here");

  expect(textOf(model.lastRequest)).toContain("pears are sweet");
  expect(textOf(model.lastRequest)).not.toContain("apples");
});

test("/resume with the name of the current conversation stays in it", async ({ world }) => {
  const script = [say("apples are red"), say("still here")];
  const { terminal, model } = await open(world, script, { args: ["--name", "fruit", "about apples"] });
  await settled(terminal, "apples are red");
  terminal.submit("/resume fruit");
  const screen = await run(terminal, "more", "still here");

  expect(screen).not.toContain("Another process");
  expect(textOf(model.lastRequest)).toContain("apples are red");
});

test("--resume alone opens the picker", async ({ world }) => {
  await world.ask("about pears", [say("pears are sweet")]);
  const { terminal } = await open(world, [], { args: ["--resume"] });
  terminal.press("Enter");

  await settled(terminal, "pears are sweet");
});

test("/rewind takes back code and conversation across a compaction", async ({ world }) => {
  const write = call("Write", { file_path: world.path("made.txt"), content: "made\n" });
  const script = [say("first reply"), write, say("second reply"), say("A summary."), say("third reply")];
  const { terminal, model } = await open(world, script, { args: ["first", "--permission-mode", "acceptEdits"] });
  await settled(terminal, "first reply");
  terminal.submit("make the file");
  await settled(terminal, "second reply");
  terminal.submit("/compact");
  await settled(terminal, "Compacted");
  await run(terminal, "/rewind", "Rewind to before");
  await run(terminal, "make", "+0 -1 in made.txt");
  terminal.press("1");
  await terminal.waitFor(/Rewound the conversation and 1 file.*❯ make the file/s);

  expect(world.exists("made.txt")).toBe(false);
  await run(terminal, " again", "third reply");
  expect(textOf(model.lastRequest)).toContain("first reply");
  expect(textOf(model.lastRequest)).not.toMatch(/second reply|A summary/);
});

test("/diff pages through changed and untracked files", async ({ world }) => {
  world.initGit({ "café.txt": "old\n" });
  world.write({ "café.txt": "new\n", "extra.txt": "" });
  const { terminal } = await open(world);

  expect(await run(terminal, "/diff", "2 files changed")).toMatch(
    /── café.txt \+1 -1.*1 - old\n.*1 \+ new.*extra.txt/s,
  );
  terminal.press("q");
  await terminal.waitFor(IDLE);
});

test("/diff gives a moved file both its names, and does not call a binary file unchanged", async ({ world }) => {
  world.initGit({ "old.txt": "same\n", "gone.txt": "bye\n", "logo.bin": new Uint8Array([0, 1]) });
  world.write({ "logo.bin": new Uint8Array([0, 2]) });
  world.git("mv", "old.txt", "new.txt");
  world.git("rm", "gone.txt");
  const { terminal } = await open(world);

  expect(await run(terminal, "/diff", "3 files changed")).toMatch(
    /── gone.txt -1 .*── logo.bin ─+\n +A binary file.*── old.txt → new.txt ─/s,
  );
});

test("a custom command is not hidden by a screen command's second name", async ({ world }) => {
  world.write({ "~/.claude/commands/checkpoint.md": "Save my work" });
  const { terminal, model } = await open(world, [say("saved it")]);
  await run(terminal, "/checkpoint", "saved it");
  expect(textOf(model.lastRequest)).toContain("Save my work");
});

test("/export writes Markdown and replaces no file, and /copy takes a code block", async ({ world }) => {
  const { terminal } = await open(world, [say("Run:\n```sh\nmake\tall\n```\nThat is all.")], { args: ["how?"] });
  await settled(terminal, "That is all.");
  await run(terminal, "/export talk.md", "Saved the conversation");
  expect(world.read("talk.md")).toContain("## You\n\nhow?\n\n## rein\n\nRun:");
  await run(terminal, "/export talk.md", "exists");

  await run(terminal, "/copy", "The whole reply");
  terminal.press("Down", "Enter");
  await terminal.waitFor("Copied.");
  expect(terminal.format("#{buffer_sample}")).toBe(String.raw`make\tall`);
});

test("/config saves to rein's own settings, and /memory opens a file in the editor", async ({ world }) => {
  world.write({ edit: '#!/bin/sh\necho "use pnpm" > "$1"\n' });
  const { terminal } = await open(world, [], { env: { EDITOR: world.path("edit") } });
  await run(terminal, "/config", "outputStyle");
  await run(terminal, "theme", "light");
  await run(terminal, "light", "Saved theme");
  expect(world.readJson("~/.rein/settings.json")).toEqual({ theme: "light" });

  await run(terminal, "/memory", "project instructions, new");
  terminal.press("Enter");
  await expect.poll(() => world.exists("CLAUDE.md") && world.read("CLAUDE.md")).toBe("use pnpm\n");
});

test("/plugin shows what a plugin can run before it installs it, and can switch it off", async ({ world }) => {
  const { terminal } = await open(world);
  await run(terminal, "/plugin", "Add a marketplace");
  await run(terminal, "format@", "For you, everywhere");
  terminal.press("1");
  await terminal.waitFor(/can run these.*format\.sh.*Enter to choose/s);
  terminal.press("1");
  await settled(terminal, /Installed format.*1 plugin/s);

  await run(terminal, "/plugin", "on · ");
  await run(terminal, "format@", "Switch it off");
  terminal.press("1");
  await expect.poll(() => Object.values(world.readJson("~/.rein/settings.json").enabledPlugins)).toEqual([false]);
});

test("a skill is completed and run as a command", async ({ world }) => {
  world.write({ "~/.claude/skills/greet/SKILL.md": "---\ndescription: Says hello\n---\nGreet $ARGUMENTS warmly.\n" });
  const { terminal, model } = await open(world, [say("Hello, Ada")]);
  terminal.type("/gre");
  await terminal.waitFor("Says hello");
  terminal.submit("\tAda");

  expect(await settled(terminal, "Hello, Ada")).toMatch(/❯ \/greet Ada\n\nHello, Ada/);
  expect(textOf(model.lastRequest)).toContain("Greet Ada warmly.");
});

test("the commands that answer in text do so on the screen", async ({ world }) => {
  world.write({ "~/lib/a": "", "~/.claude/skills/greet/SKILL.md": "---\ndescription: Says hello\n---\nGreet.\n" });
  world.settings("user", { hooks: { Stop: [{ hooks: [{ type: "command", command: "true stop-hook" }] }] } });
  const { terminal } = await open(world, [say("wrote it")]);
  for (const [command, answer] of Object.entries({
    "/rename parser": 'now "parser"',
    "/permissions": "Mode: default",
    "/add-dir ~/lib": "as a working directory",
    "/mcp": "no MCP servers",
    "/hooks": "true stop-hook",
    "/skills": "/greet (user)",
    "/agents": "general-purpose (built-in)",
    "/doctor": "Built-in tools",
    "/sandbox": "The sandbox is off",
    "/init": "wrote it",
    "/plan": "plan mode ·",
  })) {
    await run(terminal, command, answer);
  }
  terminal.submit("/exit");

  expect(await terminal.waitForExit()).toBe(0);
});

test("/config takes key=value, and names what it cannot take", async ({ world }) => {
  const { terminal } = await open(world);
  await run(terminal, "/config verbose=true", "Saved verbose");
  await run(terminal, "/config theme=pink", "Choose auto, dark, light or default");
  await run(terminal, "/config colour=red", "KEY is one of");

  expect(world.readJson("~/.rein/settings.json")).toEqual({ verbose: true });
});

test("/memory makes the user's file, and offers none that would switch AGENTS.md off", async ({ world }) => {
  world.write({ "AGENTS.md": "Be brief.", edit: '#!/bin/sh\necho "use pnpm" > "$1"\n' });
  const { terminal } = await open(world, [], { env: { EDITOR: world.path("edit") } });

  expect(await run(terminal, "/memory", "AGENTS.md")).not.toMatch(/ CLAUDE\./);
  terminal.submit("user instructions");
  await expect.poll(() => world.exists("~/.rein/CLAUDE.md") && world.read("~/.rein/CLAUDE.md")).toBe("use pnpm\n");
});

test("/resume reaches other directories, and says that the work goes on here", async ({ world }) => {
  world.write({ "~/code/shop/a": "" });
  await world.ask("about pears", [say("pears are sweet")], { cwd: "~/code/shop" });
  await world.ask("about figs", [say("figs are soft")]);
  const { terminal } = await open(world);
  await run(terminal, "/resume", "Other directories");
  await run(terminal, "Other", /about pears.* · code-shop$/m);

  await run(terminal, "pears", /pears are sweet.*began in another directory/s);
});

test("/plugin adds a marketplace, and updates and removes a plugin from it", async ({ world }) => {
  const manifest = (version) => ({ "~/my market/tool/.claude-plugin/plugin.json": { name: "tool", version } });
  const market = { name: "mine", owner: { name: "me" }, plugins: [{ name: "tool", source: "./tool" }] };
  world.write({ "~/my market/.claude-plugin/marketplace.json": market, ...manifest("1.0.0") });
  const { terminal } = await open(world, [], { rows: 50 });
  async function choose(search, question, key, outcome) {
    await run(terminal, "/plugin", "Type to search");
    await run(terminal, search, question);
    if (key.length === 1) terminal.press(key);
    else terminal.submit(key);
    await settled(terminal, outcome);
  }
  await choose("Add a market", "owner/repository", world.path("~/my market"), /Added.*mine/);
  await choose("tool@mine", "For you, everywhere", "1", /Installed tool.*1 plugin/s);
  world.write(manifest("2.0.0"));
  await choose("tool@mine", "Update it", "2", "2.0.0");
  await choose("tool@mine", "Remove it", "3", /(Removed|Uninstalled) tool/);
});

test("/context draws its map before the first prompt too", async ({ world }) => {
  const { terminal } = await open(world);

  await run(terminal, "/context", /■ · · ·.*■ tool definitions/s);
  await run(terminal, "/status", /Context +[\d.]+k of 1M/);
});
