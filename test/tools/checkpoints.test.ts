import { readdirSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { Agent } from "@rein/agent/agent";
import { isPrompt } from "@rein/core";
import { loadConfig } from "@rein/settings";
import { call, expect, say, test } from "../support/fixture.ts";
import { edit, play, read, write } from "./play.ts";

const RESUME = { args: ["--continue"] };
const numbered = (count) => Array.from({ length: count }, (_, i) => `line ${i + 1};\n`).join("");

/** Resumes what the binary recorded, and rewinds its files to the prompt with this text. */
async function rewind(world, prompt, options) {
  const config = await loadConfig({ cwd: world.path("."), env: world.env });
  const agent = await Agent.create(config, { entrypoint: "print", persist: true, continue: true });
  try {
    const { uuid } = agent.session.transcript
      .history()
      .find((entry) => isPrompt(entry) && entry.message.content[0].text === prompt);
    return await agent.runtime.checkpoints.rewindFiles(agent.session, uuid, options);
  } finally {
    await agent.close();
  }
}

test("F12: only the agent's edits revert", async ({ world }) => {
  world.initGit({ a: "old\r\n" });
  await play(world, [[edit("a", "old", "new\nlines"), write("made", "x\n")]]);
  world.write({ b: "mine", c: "untracked" });
  world.git("add", "b");
  world.git("commit", "-m", "Add b");
  const head = world.git("rev-parse", "HEAD");

  const expected = { filesChanged: [world.path("a"), world.path("made")], insertions: 1, deletions: 3, skipped: [] };
  expect(await rewind(world, "go", { dryRun: true })).toEqual(expected);
  expect(world.read("a")).toBe("new\r\nlines\r\n");
  expect(await rewind(world, "go")).toEqual(expected);
  expect([world.read("a"), world.exists("made"), world.read("b"), world.read("c")]).toEqual([
    "old\r\n",
    false,
    "mine",
    "untracked",
  ]);
  expect(world.git("rev-parse", "HEAD")).toBe(head);
  expect((await rewind(world, "go")).filesChanged).toEqual([]);
});

test("the user's later changes are kept: merged where apart, else the file is skipped", async ({ world }) => {
  world.write({ apart: numbered(20), clash: "old\n" });
  await play(world, [[edit("apart", "line 15;", "agent"), edit("clash", "old", "agent"), write("made", "agent\n")]]);
  world.write({ apart: `mine\n${world.read("apart")}`, clash: "mine\n", made: "agent\nmine\n" });
  const { skipped } = await rewind(world, "go");
  expect(["apart", "clash", "made"].map((name) => world.read(name))).toEqual([
    `mine\n${numbered(20)}`,
    "mine\n",
    "agent\nmine\n",
  ]);
  expect(skipped.map(({ path }) => path)).toEqual([world.path("clash"), world.path("made")]);
});

test("any prompt can be reached, across a compaction and a fork, and back again", async ({ world }) => {
  world.write({ a: "0" });
  await play(world, [[read("a"), write("a", "1")]], { prompt: "first" });
  await play(world, [write("a", "2")], { prompt: "second", ...RESUME });
  await play(world, [], { prompt: "/compact", ...RESUME });
  await play(world, [write("a", "3")], { prompt: "third", args: ["--continue", "--fork-session"] });
  for (const [prompt, content] of [
    ["second", "1"],
    ["first", "0"],
    ["third", "2"],
  ]) {
    await rewind(world, prompt);
    expect(world.read("a")).toBe(content);
  }
});

test("a subagent's edits and a formatter hook's are taken back too", async ({ world }) => {
  world.write({ a: "old\n" });
  world.settings("user", {
    hooks: { PostToolUse: [{ matcher: "Edit", hooks: [{ type: "command", command: "sed -i s/new/NEW/ a" }] }] },
  });
  const delegate = call("Agent", { description: "Edit", prompt: "Edit a", run_in_background: false });
  await play(world, [delegate, edit("a", "old", "new"), say("edited")]);
  expect(world.read("a")).toBe("NEW\n");
  await rewind(world, "go");
  expect(world.read("a")).toBe("old\n");
});

test("R3: storage follows the edits, not the files", async ({ world }) => {
  world.write({ a: numbered(50_000), untracked: "" });
  truncateSync(world.path("untracked"), 2 ** 31);
  await play(world, [Array.from({ length: 20 }, (_, i) => edit("a", `line ${i * 1000 + 1};`, "changed"))]);
  const folder = join(world.transcriptPath().replace(/\.jsonl$/, ""), "checkpoints");
  const sizes = readdirSync(folder).map((name) => statSync(join(folder, name)).size);
  expect(sizes).toHaveLength(20);
  expect(Math.max(...sizes)).toBeLessThan(300);
  await rewind(world, "go");
  expect(world.read("a") === numbered(50_000)).toBe(true);
});
