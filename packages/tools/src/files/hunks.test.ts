import { applyPatch, structuredPatch } from "diff";
import { expect, test } from "vitest";
import { forSeeds } from "../../../../test/support/random.ts";
import { hunksBetween } from "./hunks.ts";

const limits = { diffTimeoutMs: 10_000 } as Parameters<typeof hunksBetween>[2];

test("a change deep in a file has the lines and numbers of a diff of the whole", () => {
  const before = Array.from({ length: 500 }, (_, line) => `line ${line}\n`).join("");
  const after = before.replace("line 200\n", "").replace("line 300\n", "new\nlines\n");
  expect(hunksBetween(before, after, limits)).toEqual(
    structuredPatch("", "", before, after, undefined, undefined, { context: 3 }).hunks,
  );
});

test("the hunks turn the old text into the new", () =>
  forSeeds(300, (random) => {
    const pieces = ["a", "b", "\n", "\n", "\n\n"];
    const [head, tail] = [`start${random.text(400, pieces)}`, random.text(400, pieces)];
    const [before = "", after = ""] = random.array(2, 2, () => head + random.text(6, pieces) + tail);
    const patch = { ...structuredPatch("", "", "", ""), hunks: hunksBetween(before, after, limits) };
    expect(applyPatch(before, patch)).toBe(after);
  }));
