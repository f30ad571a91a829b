import { call, expect, newTextOf, REPOSITORY, say, systemOf, test, textOf, toolNamesOf } from "../support/fixture.ts";
import { plugin } from "./helpers.ts";

const args = ["--permission-mode", "acceptEdits"];
const write = (world, name, content) => call("Write", { file_path: world.path(name), content });

test("the executable carries every file of plugins/, and they are valid", async ({ world }) => {
  await plugin(world, "validate", "--strict", `${REPOSITORY}/plugins`);
  const files = (cwd) => [...new Bun.Glob("**").scanSync({ cwd, dot: true })].sort();
  const { available } = (await plugin(world, "list", "--available", "--json")).json();
  expect(available.map(({ id }) => id)).toEqual(["verify@rein", "format@rein", "git@rein", "review@rein"]);
  for (const { id } of available) await plugin(world, "install", id);
  for (const { id, installPath } of (await plugin(world, "list", "--json")).json()) {
    expect(files(installPath)).toEqual(files(`${REPOSITORY}/plugins/${id.split("@")[0]}`));
  }
});

test.for(["git", "plain"])(
  "verify sends failures back, and runs only after changes: %s folder",
  async (kind, { world }) => {
    world.write({
      "package.json": { scripts: { build: "echo {}", test: "x" }, devDependencies: { lint: "1" } },
      [`${world.bin}/npm`]: '#!/bin/sh\necho "$*" >> ../runs\ngrep -q good a.txt || { echo a.txt is bad; exit 1; }\n',
    });
    if (kind === "git") world.initGit();
    await plugin(world, "install", "verify@rein");
    await world.ask("a question", [say("an answer")]);
    expect(world.exists("../runs")).toBe(false);

    const fixing = [write(world, "a.txt", "bad"), say("done"), write(world, "a.txt", "good"), say("fixed")];
    const { model, stdout } = await world.ask("work", fixing, { args });
    expect(newTextOf(model.request(2))).toMatch(/`npm run test` failed.*a.txt is bad/s);
    expect([stdout, world.read("../runs")]).toEqual(["fixed\n", "run test\nrun test\n"]);

    const givingUp = [
      call("Read", { file_path: world.path("a.txt") }),
      write(world, "a.txt", "worse"),
      say("done"),
      say("cannot"),
    ];
    const second = await world.ask("work", givingUp, { args });
    expect([second.stdout, second.stderr]).toEqual(["cannot\n", expect.stringContaining("still fail")]);
  },
);

test("format runs the project's formatter on the edited file, whatever its name", async ({ world }) => {
  const name = 'src/my "é" $(file).js';
  world.write({ "node_modules/.bin/prettier": '#!/bin/sh\nsed -i "s/  */ /g" "$3"\n' });
  await plugin(world, "install", "format@rein");
  await world.ask("go", [write(world, "plain.js", "a   b"), say("done")], { args });
  expect(world.read("plain.js")).toBe("a   b");

  world.write({ ".prettierrc": "{}" });
  const script = [
    call("Write", { content: 'a   "file_path":"plain.js"', file_path: world.path(name) }),
    call("Edit", { file_path: world.path(name), old_string: "a ", new_string: "c    d " }),
    say("done"),
  ];
  await world.ask("go", script, { args });
  expect([world.read(name), world.read("plain.js")]).toEqual(['c d "file_path":"plain.js"', "a   b"]);
});

test("/commit makes even a first commit, and /pr pushes and opens a request, with no other approval", async ({
  world,
}) => {
  world.git("init", "--quiet", "--initial-branch=main");
  world.git("init", "--quiet", "--bare", "../origin.git");
  world.git("remote", "add", "origin", world.path("../origin.git"));
  world.write({ "a.txt": "a", [`${world.bin}/gh`]: '#!/bin/sh\necho "$*" > ../gh\n' });
  await plugin(world, "install", "git@rein");
  const bash = (command) => call("Bash", { command });

  const { model } = await world.ask("/commit be brief", [bash('git add a.txt && git commit -m "Add a"'), say("done")]);
  expect(textOf(model.request(0))).toMatch(/\?\? a\.txt.*ARGUMENTS: be brief/s);
  expect(world.git("log", "--format=%s")).toBe("Add a");

  const steps = [
    "git switch -c topic",
    "git push -u origin HEAD",
    "git push --force",
    "gh pr create --title A --body B",
  ];
  const opened = await world.ask("/pr", [...steps.map(bash), say("done")]);
  expect(opened.model.results().map(({ isError }) => isError)).toEqual([false, false, true, false]);
  expect(world.git("ls-remote", "origin")).toContain("refs/heads/topic");
  expect(world.read("../gh")).toBe("pr create --title A --body B\n");
});

test("/review hands the change to an agent without editing tools", async ({ world }) => {
  world.initGit({ "a.txt": "one\n" });
  world.write({ "a.txt": "two\n" });
  await plugin(world, "install", "review@rein");
  const { model, stdout } = await world.ask("/review a.txt", [
    call("Bash", { command: "git diff HEAD" }),
    say("a.txt:1 is wrong"),
  ]);
  expect(systemOf(model.request(0))).toContain("You review a code change");
  expect(toolNamesOf(model.request(0)).sort()).toEqual(["Bash", "Glob", "Grep", "Read"]);
  expect(model.results()[0].text).toContain("+two");
  expect(stdout).toContain("a.txt:1 is wrong");
});
