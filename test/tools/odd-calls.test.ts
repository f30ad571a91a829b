import { dlopen } from "bun:ffi";
import { utimesSync } from "node:fs";
import { call, expect, lacks, say, systemProgram, test } from "../support/fixture.ts";
import { edit, play, read, write } from "./play.ts";

const grep = (input) => call("Grep", { pattern: "hit", ...input });
const glob = (pattern) => call("Glob", { pattern });

test("numbers, booleans and lists sent as strings, and nulls for optional fields, mean what they say", async ({
  world,
}) => {
  world.write({ a: "x\nx\nhit\n" });
  const { texts, failed } = await play(world, [
    [
      read("a", { offset: "3", limit: "1", pages: null }),
      grep({ output_mode: "", head_limit: null, "-i": "true" }),
      call("TodoWrite", { todos: JSON.stringify([{ content: "1", status: "pending", activeForm: null }]) }),
      call("Bash", { command: "true", timeout: "5000", run_in_background: "false" }),
      edit("a", "x", "2", { replace_all: "false" }),
      edit("a", "x", "2", { replace_all: "true" }),
      edit("a", "hit", null),
      read("a", { limit: "many" }),
    ],
  ]);
  expect(texts.slice(0, 4)).toEqual(["3\thit", "a", "Checklist saved: 0 of 1 done.", "(no output)"]);
  expect(failed.slice(4)).toEqual([true, false, true, true]);
  expect(world.read("a")).toBe("2\n2\nhit\n");
});

test("a call with an unknown parameter does not run", async ({ world }) => {
  world.write({ keep: "", "sub/keep": "" });
  const { texts, failed } = await play(world, [
    [call("Bash", { command: "rm keep", cwd: "sub" }), read("keep", { description: "Look", encoding: null })],
  ]);
  expect(texts[0]).toContain("no cwd. It takes command, timeout");
  expect(failed).toEqual([true, false]);
});

test("a call without a name leaves a history that the API takes", async ({ world }) => {
  const { failed } = await play(world, [call("")]);
  expect(failed).toEqual([true]);
});

test("an answer that the output limit cut in two is printed whole", async ({ world }) => {
  const { stdout } = await world.ask("go", [say("First ha", { stop: "max_tokens" }), say("lf.")]);
  expect(stdout).toBe("First half.\n");
});

test.for(["- one\n- two", "---\ntitle: x\n---\ngo"])(
  "a prompt may start with a dash: %j",
  async (prompt, { world }) => {
    const { code, model } = await world.ask(prompt, [say("ok")], { args: ["--max-turns", "2"] });
    expect(code).toBe(0);
    expect(model.requests[0].raw).toContain(JSON.stringify(prompt));
  },
);

test("folders whose names differ only in punctuation or script share no conversations or notes", async ({ world }) => {
  const folders = ["甲", "乙", "a-b", "a_b", "a/b"];
  const notes = new Set();
  for (const cwd of folders) {
    world.write({ [`${cwd}/file`]: "" });
    expect((await world.run(["-p", "go", "--continue"], { cwd })).stderr).toContain("no conversation to continue");
    const { model } = await world.ask("go", [say("ok")], { cwd });
    notes.add(/\S+\/memory/.exec(model.requests[0].raw)?.[0]);
  }
  expect(notes.size).toBe(folders.length);
});

test("globs match bracketed names, and Grep's may start from the working directory or the root", async ({ world }) => {
  const [page, user, all] = ["app/[id]/page.tsx", "app/[user-id].tsx", "app/[[...all]]/x.tsx"];
  world.write({ [page]: "hit", [user]: "hit", [all]: "hit", "lib/c/y.ts": "hit" });
  const { texts } = await play(world, [
    [
      ...["app/[id]/*", "**/[user-id].tsx", all, "lib/[bc]/*", "lib/[a-d]/*"].map(glob),
      grep({ glob: "app/[id]/*.tsx" }),
      grep({ path: "lib", glob: "lib/**/*.ts" }),
      grep({ glob: world.path("lib/**") }),
    ],
  ]);
  expect(texts).toEqual([page, user, all, "lib/c/y.ts", "lib/c/y.ts", page, "lib/c/y.ts", "lib/c/y.ts"]);
});

test("ignored files neither crowd the project's out of Glob nor come into Grep by a catch-all", async ({ world }) => {
  const dependencies = Array.from({ length: 120 }, (_, index) => [`node_modules/${index}.ts`, "hit"]);
  world.initGit({ ".gitignore": "node_modules", "own.ts": "hit\nnext", ...Object.fromEntries(dependencies) });
  utimesSync(world.path("own.ts"), 1, 1);
  const { texts } = await play(world, [[glob("**/*.ts"), grep({ glob: "**/*" }), grep({ pattern: "hit\\nnext" })]]);
  expect(texts[0].split("\n")[0]).toBe("own.ts");
  expect(texts[1]).toBe("own.ts");
  expect(texts[2]).toContain("multiline");
});

test("a name with split accents or a narrow space is found by its look", async ({ world }) => {
  const onDisk = "re\u0301sume\u0301/at 1\u202fPM.txt";
  world.write({ [onDisk]: "old" });
  const { texts } = await play(world, [[read("résumé/at 1 PM.txt"), edit("résumé/at 1 PM.txt", "old", "new")]]);
  expect(texts[0]).toBe("1\told");
  expect(world.read(onDisk)).toBe("new");
});

test("an edit that fits two overlapping places, and a write to a folder's name, are refused", async ({ world }) => {
  world.write({ a: "}\n}\n}\n" });
  const { texts, failed } = await play(world, [[edit("a", "}\n}\n", "}\nx\n}\n"), write("new/", "")]]);
  expect(texts[0]).toContain("occurs 2 times (lines 1, 2)");
  expect([failed[1], world.exists("new")]).toEqual([true, false]);
});

test("allow_large shows a long line whole, so that its file can be overwritten", async ({ world }) => {
  const line = "word ".repeat(1000);
  world.write({ a: line });
  const { texts } = await play(world, [[read("a", { allow_large: true }), write("a", "short")]]);
  expect(texts[0]).toBe(`1\t${line}`);
  expect(world.read("a")).toBe("short");
});

test("cells that are named by position cannot be edited by their old names after a shift", async ({ world }) => {
  const cells = ["a", "b", "c"].map((source) => ({ cell_type: "markdown", metadata: {}, source }));
  world.write({ "n.ipynb": { cells, nbformat: 4, nbformat_minor: 2 } });
  const change = (cell_id, edit_mode) =>
    call("NotebookEdit", { notebook_path: "n.ipynb", new_source: "B", cell_id, edit_mode });
  const { failed } = await play(world, [
    [read("n.ipynb"), change("cell-0", "delete"), change("cell-1", "replace")],
    [read("n.ipynb"), change("cell-0", "replace")],
  ]);
  expect(failed).toEqual([false, false, true, false, false]);
  expect(world.readJson("n.ipynb").cells).toMatchObject([{ source: ["B"] }, { source: "c" }]);
});

for (const [shell, file] of [
  ["bash", ".bashrc"],
  ["bash", ".bash_profile"],
  ["zsh", ".zshrc"],
]) {
  test.skipIf(lacks(shell))(`S1: a strict ${file} gives its functions, but no editor or pager`, async ({ world }) => {
    world.write({
      [`~/${file}`]:
        "set -eu\nexport EDITOR=vi GIT_EDITOR=vi PAGER=less\nshow() { echo $EDITOR $GIT_EDITOR $PAGER; }\n",
      "src/a.ts": "hit",
    });
    const steps = ["show", "grep -r hit src --include=*.ts"].map((command) => call("Bash", { command }));
    const { texts } = await play(world, [steps], { env: { SHELL: systemProgram(shell) } });
    expect(texts).toEqual(["false true cat", "src/a.ts:hit"]);
  });
}

test("F8: a file's extended attributes survive an edit", async ({ world, skip }) => {
  const { setxattr, listxattr } = dlopen("libc.so.6", {
    setxattr: { args: ["ptr", "ptr", "ptr", "usize", "i32"], returns: "i32" },
    listxattr: { args: ["ptr", "ptr", "usize"], returns: "i32" },
  }).symbols;
  world.write({ a: "old" });
  const [path, name] = [Buffer.from(`${world.path("a")}\0`), Buffer.from("user.tag\0")];
  if (setxattr(path, name, name, 1, 0) !== 0) skip("this file system has no extended attributes");
  await play(world, [edit("a", "old", "new")]);
  const list = Buffer.alloc(256);
  listxattr(path, list, list.length);
  expect([world.read("a"), list.includes(name)]).toEqual(["new", true]);
});

test("GIF and WebP files, and a notebook's pictures, reach the model as images", async ({ world }) => {
  const gif = "R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7";
  const webp = "UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA==";
  const png = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
  const cells = [{ cell_type: "code", source: "plot()", outputs: [{ data: { "image/png": `${png}\n` } }] }];
  world.write({ a: Buffer.from(gif, "base64"), b: Buffer.from(webp, "base64"), "n.ipynb": { cells } });
  const { results } = await play(world, [[read("a"), read("b"), read("n.ipynb")]]);
  expect(results.map(({ content }) => content.at(-1).source)).toMatchObject([
    { media_type: "image/gif", data: gif },
    { media_type: "image/webp", data: webp },
    { media_type: "image/png", data: png },
  ]);
});

test.for([
  ["bash", ".bashrc", "shopt -s dotglob nocaseglob; GLOBIGNORE=x"],
  ["zsh", ".zshrc", "setopt glob_dots no_case_glob"],
])("globs in %s match what permission rules expect them to", async ([shell, file, options], { world, skip }) => {
  skip(lacks(shell));
  world.write({ [`~/${file}`]: options, ".hidden": "", a: "", Ab: "" });
  const steps = [call("Bash", { command: "echo a*; ls -d * | wc -l" })];
  expect((await play(world, steps, { env: { SHELL: systemProgram(shell) } })).texts).toEqual(["a\n2"]);
});
