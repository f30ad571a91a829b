import { readFileSync } from "node:fs";
import { call, expect, isAlive, say, test, until } from "../support/fixture.ts";
import { IDLE, isCooked, occurrences, open, pidOf, READY, settled } from "./support.ts";

const numbered = (count) => Array.from({ length: count }, (_, index) => `line-${index}-end`);

test("T1: a long reply leaves the scroll position and the scrollback alone", async ({ world }) => {
  const lines = numbered(400);
  const rest = Promise.withResolvers();
  const reply = say(lines.join("\n"), { deltaSize: 40, delayMs: 1, stallAfter: 40, resume: rest.promise });
  const { terminal } = await open(world, [reply], { rows: 20, args: ["count"] });
  await terminal.waitFor("line-124-end");
  const top = () => terminal.format("#{copy_cursor_line}");
  terminal.scrollUp(60);
  const [lineBefore, historyBefore] = [top(), terminal.scrollback().split("line-100-end")[0]];

  rest.resolve();
  await settled(terminal, "line-399-end");

  expect(lineBefore).toMatch(/^line-\d+-end/);
  expect(top()).toBe(lineBefore);
  expect(terminal.scrollback().startsWith(historyBefore)).toBe(true);
  expect(terminal.scrollback().match(/line-\d+-end/g)).toEqual(lines);
});

test("T2: a paste in several chunks is one draft, sent only on Enter", async ({ world }) => {
  const text = numbered(300).join("\n\t");
  const { terminal, model } = await open(world, [say("got it")]);
  const wire = `\x1b[200~${text.replaceAll("\n", "\r")}\x1b[201~`;
  for (const chunk of wire.match(/.{1,997}/gs)) terminal.type(chunk);

  await terminal.waitFor("[paste #1 +300 lines]");
  expect(model.requests).toHaveLength(0);
  terminal.press("Enter");
  await settled(terminal, "got it");
  expect(world.transcript().findLast((entry) => entry.type === "user").message.content[0].text).toBe(text);
});

test("T3: wide characters are edited by character, with the real cursor in place", async ({ world }) => {
  const { terminal } = await open(world);
  const start = terminal.cursor();
  terminal.type("東京ab");
  terminal.press("Left", "Left");
  terminal.type("駅");

  await terminal.waitFor("❯ 東京駅ab");
  expect(terminal.cursor()).toEqual({ x: start.x + 6, y: start.y, visible: true });
});

test("T4: resizing in mid-stream repeats nothing and keeps the draft", async ({ world }) => {
  const paragraphs = numbered(40).map((name) => `${name} ${"word ".repeat(16)}`);
  const rest = Promise.withResolvers();
  const reply = say(paragraphs.join("\n"), { deltaSize: 70, delayMs: 2, stallAfter: 42, resume: rest.promise });
  const { terminal } = await open(world, [reply], { columns: 110, args: ["the question"] });
  await terminal.waitFor("line-29-end");
  terminal.type("my draft");
  await terminal.waitFor("my draft");

  terminal.resize(45, 30);
  await terminal.waitFor(/\n─{45}\n❯ my draft\n─{45}\n {2}ask first/);
  terminal.resize(110, 30);
  rest.resolve();
  await terminal.waitFor(/line-39-end.*\n\n─{110}\n❯ my draft\n/);

  const all = terminal.scrollback();
  expect(all.match(/line-\d+-end/g)).toEqual(numbered(40));
  expect(["the question", "my draft", "Esc to stop"].map((text) => occurrences(all, text))).toEqual([1, 1, 0]);
  expect(all.match(/^─+$/gm)).toHaveLength(2);
});

test("T4: shrinking the window under a long paragraph repeats none of it", async ({ world }) => {
  const words = Array.from({ length: 400 }, (_, index) => `w${index}.`);
  const script = [say(words.join(" "), { deltaSize: 50, stallAfter: 40 })];
  const { terminal } = await open(world, script, { args: ["go"], rows: 24 });
  await terminal.waitFor("w330.");
  terminal.resize(50, 20);
  await terminal.waitFor(/^─{50}\n❯/m);
  terminal.press("Escape");
  await settled(terminal, "Interrupted");

  expect(
    terminal
      .selection()
      .match(/w\d+\./g)
      .slice(0, 331),
  ).toEqual(words.slice(0, 331));
});

test("T5: code is printed with no indent, padding or line break", async ({ world }) => {
  const command = `curl ${"--option value ".repeat(9)}--the-last`;
  const { terminal } = await open(world, [say(`1. Run:\n   \`\`\`sh\n   ${command}\n   \`\`\`\nDone.`)], {
    columns: 70,
    args: ["how?"],
  });
  await settled(terminal, "Done.");

  expect(command).toHaveLength(150);
  expect(terminal.selection().split("\n")).toContain(command);
});

test("T6: quitting restores the terminal", async ({ world }) => {
  const { terminal } = await open(world);
  expect(isCooked(terminal)).toBe(false);
  terminal.submit("/exit");

  expect(await terminal.waitForExit()).toBe(0);
  expect([isCooked(terminal), terminal.cursor().visible, terminal.format("#{wrap_flag}")]).toEqual([true, true, "1"]);
  terminal.paste("pasted");
  expect(await terminal.waitFor("pasted")).not.toContain("[200~");
});

test("T6: a signal restores the terminal, even from the pager", async ({ world }) => {
  const { terminal } = await open(world);
  terminal.press("C-o");
  await terminal.waitFor("Transcript");
  process.kill(pidOf(terminal), "SIGTERM");

  expect(await terminal.waitForExit()).toBe(143);
  expect([isCooked(terminal), terminal.format("#{alternate_on}")]).toEqual([true, "0"]);
});

test("T6: suspending gives the shell its terminal, and fg brings the draft back", async ({ world }) => {
  await world.serve([]);
  const shell = ["env", "PS1=shell> ", "bash", "--norc", "-is"];
  const terminal = world.terminal([], { wrap: shell });
  await terminal.waitFor("shell>");
  terminal.submit('"$1"');
  await terminal.waitFor(IDLE);
  terminal.type("half a thought");
  terminal.press("C-z");
  await terminal.waitFor(/Stopped.*shell>/s);
  expect(terminal.cursor().visible).toBe(true);

  terminal.submit("fg");
  await terminal.waitFor("❯ half a thought");
  terminal.type(" more");
  await terminal.waitFor("❯ half a thought more\n─");
});

test("T6: closing the terminal ends rein and its command", async ({ world }) => {
  const script = [call("Bash", { command: "echo $$ > pid; sleep 300" })];
  const { terminal } = await open(world, script, { args: ["wait", "--allowedTools", "Bash"] });
  const child = Number(await until(() => world.exists("pid") && world.read("pid")));
  const pid = pidOf(terminal);
  terminal.hangUp();

  await expect.poll(() => [isAlive(pid), isAlive(child)]).toEqual([false, false]);
});

test("P5: typing when a question opens approves nothing, and the draft stays", async ({ world }) => {
  const asked = Promise.withResolvers();
  const script = [call("Bash", { command: "touch made" }, { wait: asked.promise }), say("finished")];
  const { terminal, model } = await open(world, script, { args: ["go"] });
  terminal.type("ste");
  asked.resolve();
  await terminal.waitFor("Allow Bash?");
  terminal.submit("p 1");
  terminal.type("!");

  await terminal.waitFor("❯ step 1!");
  expect([world.exists("made"), model.requests.length]).toEqual([false, 1]);
  await until(() => {
    terminal.press("Tab");
    return READY.test(terminal.screen());
  });
  terminal.press("Enter");
  expect(await terminal.waitFor("finished")).toContain("❯ step 1!");
  expect(world.exists("made")).toBe(true);
});

test("P5: keys that come just after a question appears do not answer it", async ({ world }) => {
  world.settings("rein", { limits: { dialogGuardMs: 600_000 } });
  const { terminal } = await open(world, [call("Bash", { command: "touch made" })], { args: ["go"] });
  await terminal.waitFor("Allow Bash?");
  terminal.press("Enter", "1", "Enter", "x");

  await terminal.waitFor("❯ 1x");
  expect(world.exists("made")).toBe(false);
});

test("P5: a question that came while the editor was open is not answered by a stray key", async ({ world }) => {
  const hooks = [{ type: "command", command: "touch asked" }];
  world.settings("user", { hooks: { Notification: [{ hooks }] } });
  world.settings("rein", { limits: { dialogGuardMs: 1000, permissionNotifyMs: 1500 } });
  world.write({ edit: "#!/bin/sh\necho editing\nuntil [ -e asked ]; do sleep 0.05; done\n" });
  const held = Promise.withResolvers();
  const script = [call("Bash", { command: "touch approved" }, { wait: held.promise }), say("it ran")];
  const { terminal } = await open(world, script, { args: ["go"], env: { EDITOR: world.path("edit") } });
  terminal.press("C-g");
  await terminal.waitFor("editing");
  terminal.type("1");
  held.resolve();

  expect(await terminal.waitFor(/Enter to choose|Tab to answer|it ran/)).toContain("Tab to answer");
  expect(world.exists("approved")).toBe(false);
});

test("R1: after 500 tool turns memory has levelled off, and an idle screen uses no CPU", async ({ world }) => {
  world.write({ "a.txt": "some text\n".repeat(20) });
  const read = (request) => call("Read", { file_path: world.path("a.txt"), limit: request.index + 1 });
  await world.serve((request) => (request.index % 251 < 250 ? read(request) : say(`done-${request.index}`)), {
    retain: false,
  });
  const terminal = world.terminal(["go"]);
  await settled(terminal, "done-250");
  const proc = (file) => readFileSync(`/proc/${pidOf(terminal)}/${file}`, "utf8");
  const megabytes = () => Number(/VmHWM:\s+(\d+)/.exec(proc("status"))[1]) / 1024;
  const halfway = megabytes();
  terminal.submit("again");
  await settled(terminal, "done-501");
  expect(megabytes() - halfway).toBeLessThan(30);

  const ranNanoseconds = () => Number(proc("schedstat").split(" ")[0]);
  await until(async () => {
    const before = ranNanoseconds();
    await Bun.sleep(500);
    return ranNanoseconds() - before < 500e6 * 0.002;
  });
});
