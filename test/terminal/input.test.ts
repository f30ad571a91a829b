import { expect, newTextOf, say, test } from "../support/fixture.ts";
import { IDLE, open, settled } from "./support.ts";

test("a draft takes several lines and readline keys", async ({ world }) => {
  const { terminal, model } = await open(world, [say("fine")]);
  terminal.type("one\\\rtwo wrong");
  terminal.press("C-w", "BSpace", "C-j");
  terminal.type("three\x1b[13;2ufour");
  terminal.press("C-a", "-", "Enter");

  await settled(terminal, "fine");
  expect(newTextOf(model.lastRequest)).toContain("one\ntwo\nthree\n-four");
});

test("history outlasts the run, for Up and for Ctrl+R", async ({ world }) => {
  const first = await open(world, [say("reply one"), say("reply two")]);
  first.terminal.submit("bake bread");
  await settled(first.terminal, "reply one");
  first.terminal.submit("wash up");
  await settled(first.terminal, "reply two");

  const { terminal } = await open(world);
  terminal.press("Up");
  await terminal.waitFor("❯ wash up");
  terminal.press("C-r");
  await terminal.waitFor("Earlier prompts");
  terminal.submit("bread");
  await terminal.waitFor("─\n❯ bake bread\n─");
});

test("/ completes commands, and @ completes files that git does not ignore", async ({ world }) => {
  world.initGit({ ".gitignore": "build\n", "src/deep/my parser.ts": "", "src/other.ts": "" });
  world.write({ "build/parser.js": "" });
  const { terminal } = await open(world);
  terminal.type("/rena");
  await terminal.waitFor("Name this conversation");
  terminal.press("Tab");
  terminal.type("@pars");

  expect(await terminal.waitFor("❯ src/deep/my parser.ts")).not.toContain("build/");
  terminal.press("Enter");
  await terminal.waitFor('❯ /rename @"src/deep/my parser.ts"');
});

test("an image's path, pasted as a terminal does for a dropped file, sends the image", async ({ world }) => {
  const pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
  await Bun.write(world.path("~/shot.png"), Buffer.from(pixel, "base64"));
  const { terminal, model } = await open(world, [say("a pixel")]);
  terminal.paste(world.path("~/shot.png"));
  terminal.submit(" what is this?");

  await settled(terminal, "a pixel");
  expect(model.lastRequest.raw).toContain('"media_type":"image/png"');
});

test("! runs a command, and the model sees it with the next prompt", async ({ world }) => {
  const { terminal, model } = await open(world, [say("seen")]);
  terminal.submit("!echo $((6 * 7))-answer");
  await settled(terminal, "│ 42-answer");
  terminal.submit("what was it?");

  await settled(terminal, "seen");
  expect(newTextOf(model.lastRequest)).toContain("42-answer");
});

test("Ctrl+G edits the draft in $EDITOR, which has the keyboard", async ({ world }) => {
  world.write({ edit: '#!/bin/sh\necho "editor here"; read -r more; echo " $more" >> "$1"\n' });
  const { terminal } = await open(world, [], { env: { EDITOR: world.path("edit") } });
  terminal.type("begun");
  terminal.press("C-g");
  await terminal.waitFor("editor here");
  terminal.submit("and ended");

  await terminal.waitFor("❯ begun and ended");
});

test("Shift+Tab cycles the modes, without bypassing", async ({ world }) => {
  const { terminal } = await open(world);
  for (const mode of ["accept edits", "plan mode", "ask first"]) {
    terminal.press("BTab");
    await terminal.waitFor(mode);
  }
});

test("Ctrl+C clears the draft, and twice more quits", async ({ world }) => {
  const { terminal } = await open(world);
  terminal.type("never mind");
  await terminal.waitFor("never mind");
  terminal.press("C-c");
  await terminal.waitFor(IDLE);
  terminal.press("C-c", "C-c");

  expect(await terminal.waitForExit()).toBe(0);
});

test("Esc twice clears the draft, Ctrl+_ brings it back, and with no draft it opens the rewind list", async ({
  world,
}) => {
  world.settings("rein", { limits: { doublePressMs: 60_000 } });
  const { terminal } = await open(world, [say("answered")], { args: ["asked"] });
  const escapeTwice = async () => {
    terminal.press("Escape");
    await terminal.waitFor("Esc again");
    terminal.press("Escape");
    await terminal.waitForGone("Esc again");
  };
  await settled(terminal, "answered");
  terminal.type("one\x1b\rtwo");
  await escapeTwice();
  await terminal.waitFor(IDLE);
  terminal.press("C-_");
  await terminal.waitFor("❯ one\n  two");

  await escapeTwice();
  await escapeTwice();
  await terminal.waitFor(/Rewind to before.*❯ asked/s);
});

test("Ctrl+L moves the screen to the scrollback, and Ctrl+D quits with the way back", async ({ world }) => {
  const { terminal } = await open(world, [say("answered")], { args: ["asked"] });
  await settled(terminal, "answered");
  terminal.press("C-l");
  await terminal.waitForGone("answered");
  terminal.press("C-d");

  expect(await terminal.waitForExit()).toBe(0);
  expect(terminal.scrollback()).toMatch(/❯ asked\n\nanswered\n+To go on with this conversation: rein --resume/);
});

test("keys typed as the editor closes follow its text in the draft", async ({ world }) => {
  world.write({ edit: '#!/bin/sh\necho edited > "$1"\necho editing\nuntil [ -e closed ]; do sleep 0.05; done\n' });
  const { terminal, model } = await open(world, [say("got it")], { env: { EDITOR: world.path("edit") } });
  terminal.press("C-g");
  await terminal.waitFor("editing");
  terminal.type(" ahead");
  await terminal.waitFor("ahead");
  world.write({ closed: "" });
  await terminal.waitFor("❯ edited");
  terminal.press("Enter");
  await terminal.waitFor("got it");
  expect(newTextOf(model.lastRequest)).toContain("edited ahead");
});
