import {
  appendFileSync,
  chmodSync,
  chownSync,
  linkSync,
  lstatSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  utimesSync,
} from "node:fs";
import { call, expect, test } from "../support/fixture.ts";
import { edit, meanwhile, play, read, write } from "./play.ts";

const bytesOf = (world, path) => readFileSync(world.path(path)).toString("latin1");

test("F1: CRLF files match LF text and keep their endings", async ({ world }) => {
  world.write({ a: "red\r\nblue\r\nend\r\n", mixed: "a\nb\r\nc\n", whole: "x\r\n" });
  const { texts } = await play(world, [
    [
      read("a"),
      edit("a", "red\nblue", "one\ntwo"),
      edit("mixed", "b", "b\nb2"),
      read("whole"),
      write("whole", "y\nz\n"),
    ],
  ]);
  expect(texts[0]).toBe("1\tred\n2\tblue\n3\tend");
  expect(["a", "mixed", "whole"].map((name) => world.read(name))).toEqual([
    "one\r\ntwo\r\nend\r\n",
    "a\nb\r\nb2\r\nc\n",
    "y\r\nz\r\n",
  ]);
});

test("F2: a tab quoted as spaces is named", async ({ world }) => {
  world.write({ Makefile: "all:\n\tcc a.c\n" });
  const { texts } = await play(world, [[read("Makefile"), edit("Makefile", "    cc a.c", "    cc b.c")]]);
  expect(texts[0]).toContain("2\t\tcc a.c");
  expect(texts[1]).toMatch(/line 2 only in whitespace: the file has tabs/);
  expect(world.read("Makefile")).toBe("all:\n\tcc a.c\n");
});

test("F3: exactly one BOM remains", async ({ world }) => {
  world.write({ a: "\ufeffone\n", b: "\ufeffone\n", c: "\ufeffone\n" });
  const { texts } = await play(world, [
    [read("b"), read("c"), edit("a", "one", "two"), write("b", "two\n"), write("c", "\ufefftwo\n")],
  ]);
  expect(texts[0]).toBe("1\tone");
  for (const name of "abc") expect(bytesOf(world, name)).toBe("\xef\xbb\xbftwo\n");
});

test("F4: bytes of a legacy encoding survive", async ({ world }) => {
  world.write({ a: Buffer.from("n=1\n# caf\xe9\n", "latin1") });
  const { failed } = await play(world, [
    [read("a"), edit("a", "n=1", "n=2"), edit("a", "n=2", "n=é"), write("a", "n=3\n# caf\ufffd\n")],
  ]);
  expect(failed).toEqual([false, false, true, true]);
  expect(bytesOf(world, "a")).toBe("n=2\n# caf\xe9\n");
});

test("F5: dollar patterns are literal", async ({ world }) => {
  world.write({ one: "<MARK>", all: "MARK MARK" });
  const text = "a$&b$$c$'d";
  await play(world, [[edit("one", "MARK", text), edit("all", "MARK", text, { replace_all: true })]]);
  expect([world.read("one"), world.read("all")]).toEqual([`<${text}>`, `${text} ${text}`]);
});

test("F6: a loose match changes only its span", async ({ world }) => {
  world.write({ a: "“keep”  \nsay “hi” now\nit’s \n" });
  await play(world, [edit("a", 'say "hi" now', 'say "hi" later')]);
  expect(world.read("a")).toBe("“keep”  \nsay “hi” later\nit’s \n");
});

test("trailing blanks that the model left out do not stop a match, and stay", async ({ world }) => {
  world.write({ a: "one  \r\ntwo\t\r\nthree \r\n" });
  await play(world, [edit("a", "one\ntwo\nthree", "one\nnew\ntwo\nthree")]);
  expect(world.read("a")).toBe("one  \r\nnew\r\ntwo\t\r\nthree \r\n");
});

test("F7: symbolic and hard links survive", async ({ world }) => {
  world.write({ target: "one", first: "a long line" });
  symlinkSync("target", world.path("link"));
  linkSync(world.path("first"), world.path("second"));
  await play(world, [[edit("link", "one", "two"), edit("first", "long", "much longer"), edit("second", " line", "")]]);
  expect(lstatSync(world.path("link")).isSymbolicLink()).toBe(true);
  expect(["target", "first", "second"].map((name) => world.read(name))).toEqual([
    "two",
    "a much longer",
    "a much longer",
  ]);
});

test("F8: mode and group survive", async ({ world }) => {
  world.write({ run: "echo one" });
  const group =
    process.getuid() === 0 ? 4321 : (process.getgroups().find((id) => id !== process.getgid()) ?? process.getgid());
  chownSync(world.path("run"), process.getuid(), group);
  chmodSync(world.path("run"), 0o750);
  await play(world, [edit("run", "one", "two")]);
  const { mode, gid } = statSync(world.path("run"));
  expect([mode & 0o7777, gid, world.read("run")]).toEqual([0o750, group, "echo two"]);
});

test("F9: Write is refused after an append until a new Read, but not after a touch", async ({ world }) => {
  world.write({ grown: "a\n", touched: "a\n" });
  const outside = () => {
    appendFileSync(world.path("grown"), "b\n");
    utimesSync(world.path("touched"), 1, 1);
  };
  const { texts, failed } = await play(world, [
    [read("grown"), read("touched")],
    meanwhile(outside, write("grown", "x")),
    [write("touched", "x"), read("grown"), write("grown", "y")],
  ]);
  expect(texts[2]).toContain("has changed since you read it");
  expect(failed.slice(3)).toEqual([false, false, false]);
  expect([world.read("grown"), world.read("touched")]).toEqual(["y", "x"]);
});

test("F10: five edits in one reply all land, in order", async ({ world }) => {
  world.write({ a: "0" });
  await play(world, [[0, 1, 2, 3, 4].map((n) => edit("a", `${n}`, `${n}${n + 1}`))]);
  expect(world.read("a")).toBe("012345");
});

test("Write needs all of an existing file to have been seen, by Read or by cat", async ({ world }) => {
  world.write({ a: "1\n2\n3\n", b: "old\n" });
  const { failed } = await play(world, [
    [write("a", "x"), read("a", { limit: 2 }), write("a", "x"), read("a", { offset: 3 }), write("a", "x")],
    [call("Bash", { command: "cat b" }), write("b", "new\n"), write("deep/er/c", "1"), write("deep/er/c", "2")],
  ]);
  expect(failed).toEqual([true, false, true, false, false, false, false, false, false]);
  expect(["a", "b", "deep/er/c"].map((name) => world.read(name))).toEqual(["x", "new\n", "2"]);
});

test("what was read is known after a resume", async ({ world }) => {
  world.write({ a: "old\n", b: "old\n" });
  await play(world, [[read("a"), read("b")]]);
  world.write({ b: "the user's\n" });
  const { texts, failed } = await play(world, [read("a"), [write("a", "new\n"), write("b", "new\n")]], {
    args: ["--continue"],
  });
  expect(texts[2]).toContain("unchanged");
  expect(failed.slice(3)).toEqual([false, true]);
});

test("an ambiguous, missing or empty match changes nothing", async ({ world }) => {
  world.write({ a: "x\ny\nx\n" });
  const { texts, failed } = await play(world, [
    [edit("a", "x", "z"), edit("a", "q", "z"), edit("a", "", "z"), edit("b", "x", "z")],
  ]);
  expect(failed).toEqual([true, true, true, true]);
  expect(texts[0]).toContain("2 times (lines 1, 3)");
  expect(world.read("a")).toBe("x\ny\nx\n");
});

test("a write that runs out of space leaves the file whole", async ({ world }) => {
  const old = `start\n${"x".repeat(1_000_000)}`;
  world.write({ plain: old, linked: old });
  linkSync(world.path("linked"), world.path("twin"));
  const grow = (name) => edit(name, "start", "y".repeat(60_000));
  const { texts } = await play(world, [[grow("plain"), grow("linked")]], { wrap: ["prlimit", "--fsize=1030000"] });
  for (const text of texts) expect(text).toMatch(/EFBIG.*not changed/);
  expect([world.read("plain") === old, world.read("linked") === old]).toEqual([true, true]);
  expect(readdirSync(world.path(".")).sort()).toEqual(["linked", "plain", "twin"]);
});

test("NotebookEdit changes one cell and leaves the rest byte for byte", async ({ world }) => {
  const cell = (id, source) => ({
    cell_type: "code",
    execution_count: 1,
    id,
    metadata: {},
    outputs: [{ output_type: "stream", text: ["42\n"] }],
    source,
  });
  const notebook = {
    cells: [cell("a", ["x = 1"]), cell("b", ["print(x)"])],
    metadata: { scale: 1.5 },
    nbformat: 4,
    nbformat_minor: 5,
  };
  const saved = (value) => `${JSON.stringify(value, null, 1).replace("1.5", "1.0")}\n`;
  world.write({ "n.ipynb": saved(notebook) });
  const change = (input) => call("NotebookEdit", { notebook_path: "n.ipynb", new_source: "x = 2\ny = 3", ...input });

  const first = await play(world, [
    [change({ cell_id: "a" }), read("n.ipynb"), change({ cell_id: "a" }), change({ cell_id: "z" })],
  ]);
  expect(first.failed).toEqual([true, false, false, true]);
  expect(first.texts[1]).toContain('<cell id="b" type="code">\nprint(x)\n</cell>\n<output>\n42');
  Object.assign(notebook.cells[0], { execution_count: null, outputs: [], source: ["x = 2\n", "y = 3"] });
  expect(world.read("n.ipynb")).toBe(saved(notebook));

  const steps = [
    change({ edit_mode: "insert", cell_id: "a", cell_type: "markdown" }),
    change({ edit_mode: "delete", cell_id: "b" }),
  ];
  await play(world, [steps], { args: ["--continue"] });
  expect(world.readJson("n.ipynb").cells.map((one) => [one.cell_type, one.outputs])).toEqual([
    ["code", []],
    ["markdown", undefined],
  ]);
});
