import { appendFileSync, truncateSync } from "node:fs";
import { PDFDocument } from "@cantoo/pdf-lib";
import { expect, test } from "../support/fixture.ts";
import { meanwhile, play, read } from "./play.ts";
import { png } from "./png.ts";

const lines = (count, width = 0) =>
  Array.from({ length: count }, (_, i) => `line ${i + 1}${" x".repeat(width)}\n`).join("");

test("the tool definitions fit in 6 KB", async ({ world }) => {
  const names = "Read Write Edit NotebookEdit Glob Grep TodoWrite WebFetch WebSearch".split(" ");
  const { model } = await play(world, []);
  const tools = model.lastRequest.body.tools.filter(({ name }) => names.includes(name));
  expect(tools).toHaveLength(names.length);
  expect(JSON.stringify(tools).length).toBeLessThan(6000);
});

test("size, line and token gates each say how to go on", async ({ world }) => {
  world.write({ big: lines(40_000), long: lines(2500), wide: lines(1000, 100), empty: "" });
  const { texts } = await play(world, [
    [
      read("big"),
      read("big", { offset: 39_999, limit: 5 }),
      read("long"),
      read("wide"),
      read("long", { offset: 9000 }),
      read("empty"),
    ],
    read("wide", { allow_large: true }),
  ]);
  expect(texts[0]).toMatch(/over the 262144.*offset and limit.*Grep/);
  expect(texts[1]).toBe("39999\tline 39999\n40000\tline 40000");
  expect(texts[2]).toMatch(/2000\tline 2000\n\[PARTIAL view: lines 1-2000 of 2500. Continue with offset 2001/);
  expect(texts[3]).toContain("held to 25000 tokens");
  expect(texts[3].length).toBeLessThan(100_200);
  expect(texts.slice(4, 6)).toEqual([
    "[Offset 9000 is past the end: the file has 2500 lines.]",
    "[The file is empty.]",
  ]);
  expect(texts[6]).toContain("1000\tline 1000");
});

test("a small window lowers the token gate", async ({ world }) => {
  world.write({ wide: lines(1000, 100) });
  const { texts } = await play(world, [read("wide")], {
    env: { REIN_CONTEXT_WINDOW: "64000" },
    args: ["--model", "small-model"],
  });
  expect(texts[0]).toContain("held to 16000 tokens");
});

test("F11: a 3 MB line gives a bounded result", async ({ world }) => {
  world.write({ "a.json": `[${"1,".repeat(1_500_000)}1]` });
  const { texts } = await play(world, [[read("a.json"), read("a.json", { limit: 1 })]]);
  expect(texts[0]).toContain("Grep");
  expect(texts[1]).toMatch(/^1\t\[1,1,.*…\n\[.*Grep -o/);
  expect(texts[1].length).toBeLessThan(2200);
});

test("a range is found deep in a file too large to load", async ({ world }) => {
  world.write({ huge: lines(200) });
  truncateSync(world.path("huge"), 2 ** 27);
  appendFileSync(world.path("huge"), "\nfar\naway\n");
  const { texts } = await play(world, [read("huge", { offset: 202, limit: 1 })]);
  expect(texts[0]).toMatch(/^202\tfar\n\[PARTIAL/);
});

test("a repeated read is a stub only while the file is the same and the result is in view", async ({ world }) => {
  world.write({ a: "one\n" });
  const change = () => world.write({ a: "two\n" });
  const { texts } = await play(world, [read("a"), read("a"), read("a", { limit: 1 }), meanwhile(change, read("a"))]);
  expect(texts).toEqual(["1\tone", expect.stringContaining("unchanged"), "1\tone", "1\ttwo"]);
  await play(world, [], { prompt: "/compact", args: ["--continue"] });
  expect((await play(world, [read("a")], { args: ["--continue"] })).texts).toEqual(["1\ttwo"]);
});

test("pipes, devices, folders, binaries and missing files are refused by name", async ({ world }) => {
  Bun.spawnSync(["mkfifo", world.path("pipe")]);
  world.write({ program: Buffer.from([127, 0, 1]), wide: Buffer.from("\ufeffhi", "utf16le") });
  const { texts } = await play(world, [
    ["pipe", "/dev/zero", ".", "program", "wide", "none"].map((path) => read(path)),
  ]);
  expect(texts).toEqual(
    ["pipe, socket", "device", "directory", "binary", "iconv", "does not exist"].map((part) =>
      expect.stringContaining(part),
    ),
  );
});

test("A3: a 9000x9000 image is shrunk, and later turns work", async ({ world }) => {
  world.write({ "big.png": png(9000, 9000), "noise.png": png(2400, 2400, (row) => crypto.getRandomValues(row)) });
  const { results } = await play(world, [[read("big.png"), read("noise.png")]]);
  expect(results[0].text).toContain("9000x9000 to 2000x2000");
  expect(Buffer.from(results[1].content[0].source.data, "base64").length).toBeLessThanOrEqual(512_000);
  expect((await play(world, [], { args: ["--continue"] })).stdout).toBe("done\n");
});

test("A4: the type follows the content", async ({ world }) => {
  world.write({
    "a.png": await new Bun.Image(png(8, 8)).jpeg().bytes(),
    "b.png": "plain text",
    "c.png": png(64, 64).subarray(0, 45),
  });
  const { results } = await play(world, [[read("a.png"), read("b.png"), read("c.png")]]);
  expect(results[0].content[0].source.media_type).toBe("image/jpeg");
  expect(results[1].text).toBe("1\tplain text");
  expect(results[2].text).toContain("cannot be decoded");
});

test("a long PDF is read by pages", async ({ world }) => {
  const pdf = await PDFDocument.create();
  for (let page = 1; page <= 30; page++) pdf.addPage([100 + page, 100]);
  world.write({ "a.pdf": await pdf.save(), "broken.pdf": "%PDF-1.4 nothing" });
  const { results, failed } = await play(world, [
    [
      read("a.pdf", { pages: "2-4" }),
      read("a.pdf"),
      read("a.pdf", { pages: "1-25" }),
      read("a.pdf", { pages: "31" }),
      read("broken.pdf"),
    ],
  ]);
  const extract = await PDFDocument.load(results[0].content[1].source.data);
  expect(extract.getPages().map((page) => page.getWidth())).toEqual([102, 103, 104]);
  expect(failed).toEqual([false, true, true, true, true]);
  expect(results[1].text).toContain("has 30 pages");
});

test("notebookOutputMaxChars is where a cell's output is cut", async ({ world }) => {
  world.settings("user", { limits: { notebookOutputMaxChars: 6 } });
  world.write({ "n.ipynb": { cells: [{ cell_type: "code", source: "x", outputs: [{ text: "0123456789" }] }] } });
  expect((await play(world, [read("n.ipynb")])).texts[0]).toContain("<output>\n01234…\n</output>");
});
