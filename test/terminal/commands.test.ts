import { call, expect, hang, say, test, textOf } from "../support/fixture.ts";
import { IDLE, open, READY, settled } from "./support.ts";

async function run(terminal, command, expected) {
  terminal.submit(command);
  return terminal.waitFor(expected);
}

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

async function logIn(terminal, url, expected) {
  await run(terminal, "/login", "Where should rein get its model?");
  terminal.press("1");
  await terminal.waitFor("API key");
  await run(terminal, `second-key\t${url}\tsonnet`, expected);
}

test("/login moves a running conversation to the new key", async ({ world }) => {
  const model = await world.serve([say("the new key works")], { key: "second-key" });
  delete world.env.ANTHROPIC_API_KEY;
  const profiles = { anthropic: { provider: "anthropic", apiKey: "first-key", baseUrl: model.url } };
  world.write({ "~/.rein/credentials.json": { version: 1, active: "anthropic", profiles } });
  const terminal = world.terminal();
  await terminal.waitFor(IDLE);
  await logIn(terminal, model.url, "Saved. The model is Sonnet");

  await run(terminal, "hello", "the new key works");
});

test("/login says when a key in the environment comes first", async ({ world }) => {
  const { terminal, model } = await open(world);

  await logIn(terminal, model.url, "but ANTHROPIC_API_KEY comes first");
});
