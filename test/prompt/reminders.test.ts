import { projectSlug, stateDirectory } from "../../packages/settings/src/paths.ts";
import { call, calls, expect, newTextOf, say, test, textOf } from "../support/fixture.ts";

const opening = async (world, options) => textOf((await world.ask("hello", [say("hi")], options)).model.lastRequest);
const requestsWith = (model, text) =>
  model.requests.filter((request) => newTextOf(request).includes(text)).map(({ index }) => index);
const globs = (count) => Array.from({ length: count }, (_, index) => call("Glob", { pattern: `*.${index}` }));
const memoryFolder = (world, owner = ".rein") =>
  owner === ".rein"
    ? `${stateDirectory("~/.rein", world.project)}/memory`
    : `~/${owner}/projects/${projectSlug(world.project)}/memory`;

test("facts of the process go in the system role, and facts of the conversation in the user's", async ({ world }) => {
  world.settings("user", { limits: { gitStatusWaitMs: 30_000 } });
  world.initGit({ "CLAUDE.md": "Use pnpm." });
  world.write({ "new.txt": "" });
  const { model } = await world.ask("hello", [say("hi")], { args: ["--model", "claude-opus-5"] });
  const inRole = (role) =>
    model.lastRequest.body.messages
      .filter((message) => message.role === role)
      .map(textOf)
      .join("\n");
  expect(inRole("system")).toContain(`Working directory: ${world.project} (in a git repository)`);
  expect(inRole("system")).toMatch(/Date: \d{4}-\d\d-\d\d/);
  expect(inRole("user")).toMatch(/Use pnpm\..*Co-Authored-By: Claude Opus 5 <.*## main\n\?\? new\.txt.*\w{7} Start/s);
  const kinds = world.transcript().flatMap((entry) => entry.attachment?.kind ?? []);
  expect(kinds).toEqual(expect.arrayContaining(["instructions", "memory", "environment", "attribution", "git-status"]));
});

test("a git that hangs or is missing does not hold up the run", async ({ world }) => {
  world.settings("user", { limits: { gitStatusWaitMs: 1 } });
  world.initGit();
  expect(await opening(world, { env: { PATH: world.bin } })).not.toContain("Git status");
  world.write({ "../bin/git": "#!/bin/sh\nexec sleep 600\n" });
  expect(await opening(world)).not.toContain("Git status");
});

test.for([
  [{ includeCoAuthoredBy: false }, {}, "Add no attribution to commit messages."],
  [{ attribution: false }, {}, "Add no attribution to commit messages."],
  [{ attribution: { commitTrailers: false, commit: "Mine" } }, {}, "Add no attribution to commit messages."],
  [{ includeCoAuthoredBy: false, attribution: { commit: "By: {model}" } }, {}, "End commit messages with:\nBy: Claude"],
  [{ includeCoAuthoredBy: false, attribution: { pr: "Mine" } }, {}, "Add no attribution to commit messages."],
  [{ includeGitInstructions: false }, { attribution: { commit: "Org" } }, "no instruction changes):\nOrg"],
  [{ attribution: { commitTrailers: false } }, { attribution: { commit: "Org" } }, "no instruction changes):\nOrg"],
  [
    { attribution: { commit: "Mine" } },
    { includeCoAuthoredBy: false },
    "no attribution to commit messages (the organisation's",
  ],
])("attribution with the user's %j and the managed %j", async ([user, managed, expected], { world }) => {
  world.settings("user", user);
  world.settings("managed", managed);
  const text = await opening(world);
  expect(text).toContain(expected);
  expect(text).not.toContain("Co-Authored-By");
});

test("a new model's trailer is appended, and supersedes the old", async ({ world }) => {
  await opening(world, { args: ["--model", "opus"] });
  const { model } = await world.ask("again", [say("hi")], { args: ["--continue", "--model", "haiku"] });
  expect(newTextOf(model.lastRequest)).toMatch(/replacing any earlier.*Co-Authored-By: Claude Haiku/s);
});

test("lone lookups earn one hint to batch, and batches none", async ({ world }) => {
  expect(requestsWith((await world.ask("go", [...globs(14), say("done")])).model, "in parallel")).toEqual([6]);
  const batches = Array.from({ length: 7 }, () => calls(...globs(2)));
  expect(requestsWith((await world.ask("go", [...batches, say("done")])).model, "in parallel")).toEqual([]);
});

test.for([
  ["in_progress", [4]],
  ["completed", []],
])("a todo list left %s is pointed out in requests %j", async ([status, expected], { world }) => {
  world.settings("user", { limits: { staleTodoRounds: 3 } });
  const write = call("TodoWrite", { todos: [{ content: "Brew", activeForm: "Brewing", status }] });
  const { model } = await world.ask("go", [write, ...globs(8), say("done")]);
  expect(requestsWith(model, "todo list has open items")).toEqual(expected);
});

test("a file changed outside is named once, and the agent's own edit never", async ({ world }) => {
  world.write({ "a.txt": "one\n" });
  const file_path = world.path("a.txt");
  const changeIt = () => {
    world.write({ "a.txt": "three\n" });
    return globs(1)[0];
  };
  const script = [
    call("Read", { file_path }),
    call("Edit", { file_path, old_string: "one", new_string: "2" }),
    changeIt,
  ];
  const { model } = await world.ask("go", [...script, ...globs(1), say("done")], { args: ["--allowedTools", "Edit"] });
  expect(requestsWith(model, "since you last saw them")).toEqual([3]);
});

test("a conversation resumed much later is told the time", async ({ world }) => {
  expect(await opening(world)).not.toContain("passed");
  const earlier = new Date(Date.now() - 3 * 3_600_000).toISOString();
  const path = world.transcriptPath();
  world.write({ [path]: world.read(path).replace(/"timestamp":"[^"]+"/g, `"timestamp":"${earlier}"`) });
  expect(await opening(world, { args: ["--continue"] })).toContain("About 3 hours passed");
});

test("notes are written unasked and recalled next time, with Claude Code's", async ({ world }) => {
  world.write({
    [`${memoryFolder(world, ".claude")}/MEMORY.md`]: `- Old note\n${"- More\n".repeat(200)}- Past the end`,
  });
  const write = call("Write", {
    file_path: world.path(`${memoryFolder(world)}/MEMORY.md`),
    content: "- Prefers tabs\n",
  });
  const { model } = await world.ask("remember", [write, say("done")]);
  expect(model.results()).toMatchObject([{ isError: false }]);
  const text = await opening(world);
  expect(text).toMatch(/- Prefers tabs.*- Old note.*index is too long/s);
  expect(text).not.toContain("Past the end");
  expect(await opening(world, { env: { CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1" } })).not.toContain("MEMORY.md");
});

test.for([
  [true, [5, 10]],
  [false, []],
])(
  "with memory %s, a filling context prompts for notes in requests %j",
  async ([autoMemoryEnabled, expected], { world }) => {
    world.settings("user", { autoMemoryEnabled });
    const script = globs(10).map((reply, index) => ({ ...reply, usage: { input_tokens: 140_000 + index * 2500 } }));
    const { model } = await world.ask("go", [...script, say("done")]);
    expect(requestsWith(model, "update your notes")).toEqual(expected);
  },
);
