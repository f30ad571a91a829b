import { symlinkSync, utimesSync } from "node:fs";
import { call, expect, test } from "../support/fixture.ts";
import { play } from "./play.ts";

const grep = (pattern, more = {}) => call("Grep", { pattern, ...more });
const content = (pattern, more = {}) => grep(pattern, { output_mode: "content", ...more });
const glob = (pattern, path) => call("Glob", { pattern, path });

test("Glob lists the newest first, hidden and ignored files too", async ({ world }) => {
  const names = ["src/a.ts", "src/deep/b.ts", ".hidden/c.ts", "ignored.ts"];
  world.initGit({ ".gitignore": "ignored.ts\n", ...Object.fromEntries(names.map((name) => [name, ""])) });
  for (const [age, name] of names.entries()) utimesSync(world.path(name), 100 - age, 100 - age);
  const { texts } = await play(world, [
    [
      glob("*.ts"),
      glob("src/*.ts"),
      glob(world.path("src/**/b.{ts,js}")),
      glob("**/HEAD"),
      glob("./src/a.ts"),
      glob("*/deep/*"),
      glob("*", "none"),
    ],
  ]);
  expect(texts.slice(0, 6)).toEqual([
    names.join("\n"),
    "src/a.ts",
    "src/deep/b.ts",
    "No files found.",
    "src/a.ts",
    "src/deep/b.ts",
  ]);
  expect(texts[6]).toContain("there is no directory");
});

test("Glob says when it lists only some", async ({ world }) => {
  world.write(Object.fromEntries(Array.from({ length: 120 }, (_, i) => [`f${i}`, ""])));
  expect((await play(world, [glob("f*")])).texts[0]).toContain("The newest 100 of 120 files");
});

test("Grep's modes, filters and pages", async ({ world }) => {
  world.initGit({
    ".gitignore": "out\n",
    "a.js": "one\nplum\nthree\n",
    "b:c.py": "Plum\r\nplum -x\r\n",
    out: "plum\n",
  });
  const cases = [
    [grep("plum", { type: "js" }), "a.js"],
    [content("plum"), "a.js:2:plum\nb:c.py:2:plum -x"],
    [content("plum", { path: "a.js", "-C": 1 }), "1-one\n2:plum\n3-three"],
    [content("^plum$", { "-i": true, "-n": false, glob: "*.{py,rb},*.go" }), "b:c.py:Plum"],
    [content("-x", { "-o": true }), "b:c.py:2:-x"],
    [content("one.plum", { multiline: true }), "a.js:1:one\na.js:2:plum"],
    [content("plum(?= -)"), "b:c.py:2:plum -x"],
    [content("plum", { path: "out" }), "1:plum"],
    [
      content("plum", { "-i": true, offset: 1, head_limit: 1 }),
      "b:c.py:1:Plum\n[Showing 2-2 of 3 lines. Continue with offset 2.]",
    ],
    [grep("plum", { "-i": true, output_mode: "count" }), "a.js:1\nb:c.py:2\n3 matching lines in 2 files."],
    [grep("absent"), "No matches found."],
    [grep("("), expect.stringContaining("unclosed group")],
    [grep("x", { path: "none" }), expect.stringContaining("does not exist")],
  ];
  const { texts } = await play(world, [cases.map(([step]) => step)]);
  expect(texts).toEqual(cases.map(([, expected]) => expected));
});

test("P3: searches leave out files denied for reading, through a link too", async ({ world }) => {
  world.write({ "notes/diary.txt": "plum private\n", "notes/open.txt": "plum public\n" });
  symlinkSync("notes", world.path("alias"));
  world.settings("user", { permissions: { deny: [`Read(/${world.path("notes/diary.txt")})`] } });
  const { texts } = await play(world, [
    [
      content("plum"),
      content("plum", { path: "alias" }),
      grep("plum"),
      grep("plum", { output_mode: "count" }),
      glob("*.txt"),
    ],
  ]);
  for (const text of texts) expect([text.includes("open.txt"), /diary|private/.test(text)]).toEqual([true, false]);
});
