import { call, expect, hang, httpError, newTextOf, resultsOf, say, test, until } from "../support/fixture.ts";
import { lacks } from "../support/programs.ts";
import { agent, BYPASS, bash, isSubagent } from "./support.ts";

const isolated = (extra = {}) => agent("work", { isolation: "worktree", ...extra });
const worktrees = (world) =>
  [...world.git("worktree", "list", "--porcelain").matchAll(/^worktree (.+)/gm)].slice(1).map((match) => match[1]);
const report = (model) => resultsOf(model.lastRequest).at(-1).text;

test("a worktree keeps changes apart, and goes if there are none", async ({ world }) => {
  world.initGit({ "a.txt": "one\n" });
  const script = [isolated(), say("nothing"), isolated(), bash("echo two > a.txt"), say("changed"), say("done")];
  const { model } = await world.ask("go", script, { args: BYPASS });
  const [path, ...others] = worktrees(world);

  expect([world.read("a.txt"), world.read(`${path}/a.txt`), others]).toEqual(["one\n", "two\n", []]);
  expect(report(model)).toContain(path);
  expect(world.git("status", "--porcelain").trim()).toBe("");
});

test.for([
  ["an ignored file", "echo x > notes.log"],
  ["a file that status is set to hide", "git config status.showUntrackedFiles no; echo x > new.txt"],
  ["a commit", "git commit -q --allow-empty -m x"],
  ["a renamed branch", "git branch -m better && git commit -q --allow-empty -m x"],
])("%s is work, so the worktree and the report stay", async ([, command], { world }) => {
  world.initGit({ ".gitignore": "*.log\n" });
  const { model } = await world.ask("go", [isolated(), bash(command), say("my report"), say("done")], { args: BYPASS });
  expect(worktrees(world)).toHaveLength(1);
  expect(report(model)).toMatch(/^my report.*worktrees\/agent-/s);
});

test("a subagent that fails leaves no worktree or branch, unless it holds work", async ({ world }) => {
  world.initGit({ "a.txt": "one\n" });
  await world.ask("go", [isolated(), httpError(400), say("done")]);
  expect([worktrees(world), world.git("branch", "--list", "worktree-*")]).toEqual([[], ""]);

  const script = [isolated(), bash("echo two > a.txt"), httpError(400), say("done")];
  const { model } = await world.ask("go", script, { args: BYPASS });
  expect(report(model)).toContain(worktrees(world)[0]);
});

test.for(["SIGINT", "SIGTERM"] as const)(
  "%s ends a background subagent and its worktree",
  async (signal, { world }) => {
    world.initGit({ "a.txt": "one\n" });
    const model = await world.serve((request) => {
      if (isSubagent(request)) return hang();
      return request.index === 0 ? isolated({ run_in_background: true }) : say("waiting");
    });
    const rein = world.spawn(["-p", "go"]);
    void rein.end();
    await until(() => model.requests.length === 3);
    await rein.kill(signal);
    expect(worktrees(world)).toEqual([]);
  },
);

test("a stopped background subagent says where its changes are", async ({ world }) => {
  world.initGit({ "a.txt": "one\n" });
  const changed = Promise.withResolvers();
  const { model } = await world.ask(
    "go",
    (request) => {
      const results = resultsOf(request);
      if (isSubagent(request) && results.length === 0) return bash("echo two > a.txt");
      if (isSubagent(request)) return changed.resolve() ?? hang();
      if (results.length === 0) return isolated({ run_in_background: true });
      if (results.length > 1) return say("done");
      return call("TaskStop", { task_id: /task (\w+)/.exec(results[0].text)[1] }, { wait: changed.promise });
    },
    { args: BYPASS },
  );
  expect(newTextOf(model.lastRequest)).toContain(worktrees(world)[0]);
});

test.for(["general-purpose", "fork"])(
  "a %s in a worktree edits there, and not its parent's files",
  async (type, { world }) => {
    world.initGit({ "a.txt": "one\n" });
    const script = [
      isolated({ subagent_type: type }),
      call("Write", { file_path: world.path("b.txt"), content: "x" }),
      call("Write", { file_path: "b.txt", content: "x" }),
      say("wrote"),
      say("done"),
    ];
    const { model } = await world.ask("go", script, { args: BYPASS });
    const [path] = worktrees(world);
    expect([world.exists("b.txt"), world.exists(`${path}/b.txt`)]).toEqual([false, true]);
    expect(resultsOf(model.request(2)).at(-1).text).toContain(`${path}/b.txt`);
  },
);

test.skipIf(lacks("sandbox", "socat"))("the sandbox lets it commit in its worktree, and no more", async ({ world }) => {
  world.initGit({ "a.txt": "one\n", "keys/a": "hunter2" });
  world.settings("user", { permissions: { deny: [`Read(/${world.project}/keys/**)`] } });
  const work = bash(`echo two > a.txt && git commit -qm two a.txt; echo two > ${world.path("a.txt")}`);
  const script = [isolated(), bash("ls"), say("nothing"), isolated(), work, say("changed"), say("done")];
  await world.ask("go", script, { args: ["--sandbox", ...BYPASS] });
  const [path, ...others] = worktrees(world);
  expect([world.read("a.txt"), world.git("-C", path, "log", "-1", "--format=%s"), others]).toEqual([
    "one\n",
    "two",
    [],
  ]);
});

test("a hook's worktree is handed to WorktreeRemove only if nothing in it changed", async ({ world }) => {
  const run = (command) => [{ hooks: [{ type: "command", command }] }];
  const tree = world.path("../tree");
  const create = run(`mkdir -p ${tree}/deep && echo one > ${tree}/deep/a && echo ${tree}`);
  world.settings("user", { hooks: { WorktreeCreate: create, WorktreeRemove: run(`rm -r ${tree}`) } });
  await world.ask("go", [isolated(), bash("cat deep/a"), say("nothing"), say("done")], { args: BYPASS });
  expect(world.exists(tree)).toBe(false);
  await world.ask("go", [isolated(), bash("echo two > deep/a"), say("changed"), say("done")], { args: BYPASS });
  expect(world.read(`${tree}/deep/a`)).toBe("two\n");
});

test("--worktree moves the main conversation, and takes its branch up again after a removal", async ({ world }) => {
  world.initGit({ "a.txt": "one\n" });
  const tree = ".claude/worktrees/try";
  const script = [call("Write", { file_path: "b.txt", content: "new" }), say("done")];
  await world.ask("go", script, { args: ["--worktree", "try", "--permission-mode", "acceptEdits"] });
  expect([world.exists("b.txt"), world.read(`${tree}/b.txt`)]).toEqual([false, "new"]);

  world.git("-C", tree, "add", ".");
  world.git("-C", tree, "commit", "-m", "b");
  world.git("worktree", "remove", tree);
  const { code } = await world.ask("go", [say("done")], { args: ["--worktree", "try"] });
  expect([code, world.read(`${tree}/b.txt`)]).toEqual([0, "new"]);
});

test("--worktree keeps the meaning of relative paths on the command line", async ({ world }) => {
  world.initGit({ "a.txt": "one\n" });
  world.write({ "../shared/x": "", "mine.json": { language: "Welsh" } });
  const args = ["--worktree", "try", "--add-dir", "../shared", "--settings", "mine.json"];
  const { model } = await world.ask("go", [say("done")], { args });
  expect(newTextOf(model.request(0))).toContain("Welsh");
});

test("a deny rule on the checkout holds in its worktrees, for the subagent and for its parent", async ({ world }) => {
  world.initGit({ "a/[id]/key": "hunter2", "a/open": "fine" });
  world.settings("user", { permissions: { deny: [`Read(/${world.project}/a/[id]/**)`] } });
  const script = [
    isolated(),
    call("Read", { file_path: "a/[id]/key" }),
    call("Grep", { pattern: "hunter|fine", output_mode: "content" }),
    bash("touch new"),
    say("changed"),
    () => bash(`cat '${worktrees(world)[0]}/a/[id]/key'`),
    say("done"),
  ];
  const { model } = await world.ask("go", script, { args: BYPASS });
  expect(model.results().map(({ isError }) => isError)).toEqual([true, false, false, false, true]);
  expect(model.results()[1].text).toBe("a/open:1:fine");
});

test("--worktree from a subfolder keeps that folder's rules", async ({ world }) => {
  world.initGit({ "pkg/key": "hunter2", "pkg/.claude/settings.json": { permissions: { deny: ["Read(/key)"] } } });
  const script = [call("Read", { file_path: "key" }), say("done")];
  const { model } = await world.ask("go", script, { cwd: "pkg", args: ["--worktree", "try", ...BYPASS] });
  expect(model.results()[0].text).toContain("deny rule");
});

test("a repository without commits says what a worktree needs", async ({ world }) => {
  world.git("init", "--quiet");
  expect((await world.run(["-p", "go", "--worktree", "try"])).stderr).toContain("Make the first one");
});

test.skipIf(lacks("sandbox", "socat"))("the sandbox's denyRead holds in a worktree", async ({ world }) => {
  world.initGit({ "keys/a": "hunter2", open: "fine", "show.sh": "#!/bin/sh\ncat open keys/a\n" });
  world.settings("project", { sandbox: { filesystem: { denyRead: ["keys"] } } });
  const script = [isolated(), bash("./show.sh"), say("seen"), say("done")];
  const { model } = await world.ask("go", script, { args: ["--sandbox", "--trust", ...BYPASS] });
  expect(model.results()[0].text).toContain("fine");
  expect(model.results()[0].text).not.toContain("hunter2");
});
