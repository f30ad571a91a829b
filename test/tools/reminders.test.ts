import { rmSync, utimesSync } from "node:fs";
import { call, expect, newTextOf, test, textOf } from "../support/fixture.ts";
import { edit, meanwhile, play, read } from "./play.ts";
import { png } from "./png.ts";

const idle = call("Glob", { pattern: "none" });

test("a change from outside is pointed out once; a touch and the model's own edit are not", async ({ world }) => {
  world.write({ changed: "a", deleted: "a", touched: "a", edited: "a" });
  const outside = () => {
    world.write({ changed: "b" });
    rmSync(world.path("deleted"));
    utimesSync(world.path("touched"), 1, 1);
  };
  const reads = ["changed", "deleted", "touched", "edited"].map((name) => read(name));
  const { model } = await play(world, [reads, meanwhile(outside, edit("edited", "a", "b")), idle]);
  const notice = /since you last saw them.*\n([^<]*)/.exec(newTextOf(model.request(2)))[1];
  expect(notice.trim().split("\n").sort()).toEqual([world.path("changed"), world.path("deleted")]);
  expect(newTextOf(model.request(3))).not.toContain("since you last saw");
});

test("after a compaction the five latest files and the checklist come back", async ({ world }) => {
  const names = [1, 2, 3, 4, 5].map((n) => `f${n}`);
  world.write({
    ...Object.fromEntries(names.map((name) => [name, `body of ${name}\n`])),
    large: "wide line\n".repeat(4000),
  });
  const todos = [{ content: "Water the plants", status: "pending", activeForm: "Watering" }];
  await play(world, [...names.map((name) => read(name)), read("large"), call("TodoWrite", { todos })]);
  await play(world, [], { prompt: "/compact", args: ["--continue"] });
  const sent = textOf((await play(world, [], { args: ["--continue"] })).model.lastRequest);
  expect(names.filter((name) => sent.includes(`body of ${name}`))).toEqual(names.slice(1));
  expect(sent).toContain(world.path("large"));
  expect(sent).not.toContain("wide line");
  expect(sent).toContain("[pending] Water the plants");
});

test("mentions attach files, ranges, folders and images", async ({ world }) => {
  world.write({
    "a.txt": "alpha\n",
    "b.txt": "b1\nb2\nb3\n",
    "my notes.md": "spaced\n",
    "dir/inner.txt": "",
    "shot 1.png": png(8, 8),
  });
  const pasted = world.path("shot 1.png").replace(" ", "\\ ");
  const { model } = await play(world, [], {
    prompt: `See @a.txt, (@b.txt#L2-2) @"my notes.md" "also @dir/ here" @nobody me@b.txt ${pasted}`,
  });
  const sent = textOf(model.lastRequest);
  for (const part of ["1\talpha", "2\tb2", "1\tspaced", "inner.txt"]) expect(sent).toContain(part);
  expect(sent).not.toContain("b3");
  expect(model.lastRequest.raw).toContain('"media_type":"image/png"');
});

test("P3: a mention obeys read denials, and piped text cannot pull in outside files", async ({ world }) => {
  world.write({ "diary.txt": "dear diary", "~/outside.txt": "far away" });
  world.settings("user", { permissions: { deny: ["Read(./diary.txt)"] } });
  const { model, stderr } = await play(world, [], { prompt: "@diary.txt @~/outside.txt", permissions: [] });
  expect(model.lastRequest.raw).not.toMatch(/dear diary|far away/);
  expect(stderr).toContain("diary.txt was not attached");
});
