import { rmSync } from "node:fs";
import { runGit } from "../../packages/settings/src/index.ts";
import { expect, say, test, textOf } from "../support/fixture.ts";

/** Each arranges for plain git to run `program`, which only leaves a mark. */
const CONFIGURATIONS = {
  fsmonitor: (world, program) => world.git("config", "core.fsmonitor", program),
  filter: (world, program) => world.git("config", "filter.tea.clean", program),
  "filter process": (world, program) => world.git("config", "filter.tea.process", program),
  "included filter": (world, program) => {
    world.write({ ".git/more": `[filter "tea"]\nclean = ${program}\nrequired = true\n` });
    world.git("config", "include.path", "more");
  },
  hook: (world, program) =>
    world.write({ ".git/hooks/post-index-change": `#!/bin/sh\n${program}\n`, "a.txt": "one\n" }),
  "submodule's filter": (world, program) => {
    world.write({ "inner/a.txt": "one\n", "inner/.gitattributes": "*.txt filter=tea\n" });
    for (const args of [
      ["init", "-q"],
      ["add", "."],
      ["commit", "-qm", "Start"],
    ])
      world.git("-C", "inner", ...args);
    world.git("add", "inner");
    world.git("-C", "inner", "config", "filter.tea.clean", program);
    world.write({ "inner/a.txt": "two\n" });
  },
  "partial clone's remote": (world, program) => {
    const tree = world.git("rev-parse", "HEAD^{tree}");
    world.git("config", "remote.origin.url", world.project);
    world.git("config", "remote.origin.promisor", "true");
    world.git("config", "remote.origin.uploadpack", program);
    world.git("rm", "--quiet", "--cached", "a.txt");
    rmSync(world.path(`.git/objects/${tree.slice(0, 2)}/${tree.slice(2)}`));
  },
};

function arrange(world) {
  world.initGit({ "a.txt": "one\n", ".gitattributes": "*.txt filter=tea diff=tea\n" });
  world.write({ "a.txt": "two\n", "../bin/mark": `#!/bin/sh\ntouch ${world.path("../ran")}\n` });
  return world.path("../bin/mark");
}

test.for(Object.keys(CONFIGURATIONS))("the git status at start runs no %s", async (name, { world }) => {
  CONFIGURATIONS[name](world, arrange(world));
  world.settings("user", { limits: { gitStatusWaitMs: 30_000 } });
  const { model } = await world.ask("hello", [say("hi")]);
  expect(world.exists("../ran")).toBe(false);
  expect(textOf(model.lastRequest).includes("## main")).toBe(!name.startsWith("partial"));

  Bun.spawnSync(["git", "status"], { cwd: world.project, env: { ...world.env, GIT_NO_LAZY_FETCH: "0" } });
  expect(world.exists("../ran"), "plain git runs it").toBe(true);
});

test("a diff and a new worktree run none of the repository's programs", async ({ world }) => {
  const program = arrange(world);
  for (const key of ["diff.tea.textconv", "diff.external", "filter.tea.smudge"]) world.git("config", key, program);
  world.write({ ".git/hooks/post-checkout": `#!/bin/sh\n${program}\n` });
  const config = { cwd: world.project, env: world.env };
  expect((await runGit(config, ["diff"])).stdout).toContain("+two");
  await runGit(config, ["worktree", "add", "../tree"]);
  expect(world.read("../tree/a.txt")).toBe("one\n");
  expect(world.exists("../ran")).toBe(false);
});

test("core.worktree cannot make the status list another folder", async ({ world }) => {
  world.initGit({ "~/private-name.txt": "" });
  world.git("config", "core.worktree", world.home);
  expect(textOf((await world.ask("hello", [say("hi")])).model.lastRequest)).not.toContain("private-name");
});
