import { call, expect, newTextOf, REPOSITORY, say, systemOf, test, textOf, toolNamesOf } from "../support/fixture.ts";
import { systemProgram } from "../support/programs.ts";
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

const UNITTEST = "import unittest, calc\nclass T(unittest.TestCase):\n  def test(self): self.assertEqual(calc.X, 1)\n";
const PROJECTS = [
  {
    needs: "npm",
    files: {
      "package.json": { scripts: { test: "node check.js" } },
      "check.js": "require('assert').equal(require('./calc'), 1)",
    },
    path: "calc.js",
    line: "module.exports = ",
    command: "npm run test",
  },
  {
    needs: "make",
    files: { Makefile: "check := 1\ntest : \n\tgrep -qx X=1 calc\n" },
    path: "calc",
    line: "X=",
    command: "make test",
  },
  {
    needs: "python3",
    files: { "tests/test_calc.py": UNITTEST },
    path: "calc.py",
    line: "X = ",
    command: "python3 -m unittest discover -s tests",
  },
];

for (const { needs, files, path, line, command } of PROJECTS) {
  test.skipIf(!systemProgram(needs))(
    `verify runs the real ${needs}, also from a folder below the project`,
    async ({ world }) => {
      world.initGit({ ...files, "docs/a.md": "" });
      await plugin(world, "install", "verify@rein");
      const script = [write(world, path, `${line}22\n`), say("done"), write(world, path, `${line}1\n`), say("fixed")];
      const { model, stdout, stderr } = await world.ask("work", script, {
        cwd: "docs",
        args: ["--add-dir", "..", ...args],
      });
      expect(newTextOf(model.request(2))).toContain(`\`${command}\` failed`);
      expect([stdout, stderr]).toEqual(["fixed\n", expect.not.stringContaining("still fail")]);
    },
  );
}

test("verify runs pytest in the project's own environment", async ({ world }) => {
  world.write({ "requirements-dev.txt": "pytest\n", "venv/bin/python": '#!/bin/sh\necho "$*" > ../ran\n' });
  await plugin(world, "install", "verify@rein");
  await world.ask("work", [write(world, "a.py", "x"), say("done")], { args });
  expect(world.read("../ran")).toBe("-m pytest -q\n");
});

test("format runs the real Biome, and a file that it cannot parse stays as written", async ({ world }) => {
  const biome = `#!/bin/sh\nexec ${process.execPath} ${REPOSITORY}/node_modules/.bin/biome "$@"\n`;
  world.write({ "biome.json": {}, "node_modules/.bin/biome": biome });
  await plugin(world, "install", "format@rein");
  const script = [write(world, "src/a.ts", "let  a=1"), write(world, "b.ts", "let  = ="), say("done")];
  const { stderr } = await world.ask("go", script, { args });
  expect([world.read("src/a.ts"), world.read("b.ts")]).toEqual(["let a = 1;\n", "let  = ="]);
  expect(stderr).toContain("could not format");
});

test("format finds Black through pre-commit, and gives rustfmt only the edited file", async ({ world }) => {
  world.write({
    ".pre-commit-config.yaml": "repos:\n  - hooks:\n      - id: black\n",
    "Cargo.toml": '[workspace.package]\nedition = "2024"\n',
    "core/Cargo.toml": "[package]\nedition.workspace = true\n",
    "venv/bin/black": '#!/bin/sh\necho black > "$2"\n',
    [`${world.bin}/rustfmt`]: '#!/bin/sh\necho "$* $(cat)"\n',
  });
  await plugin(world, "install", "format@rein");
  await world.ask("go", [write(world, "a.py", "x"), write(world, "core/lib.rs", "mod a;"), say("done")], { args });
  expect([world.read("a.py"), world.read("core/lib.rs")]).toEqual(["black\n", "--edition 2024 mod a;\n"]);
});

test("/commit takes a message in a here-document, as models write it", async ({ world }) => {
  world.initGit({ "a.txt": "one\n" });
  world.write({ "a.txt": "two\n" });
  await plugin(world, "install", "git@rein");
  const command = `git add a.txt && git commit -m "$(cat <<'EOF'\nChange a\n\nIt's \`two\` now.\nEOF\n)"`;
  await world.ask("/commit", [call("Bash", { command }), say("done")]);
  expect(world.git("log", "-1", "--format=%B")).toBe("Change a\n\nIt's `two` now.");
});
