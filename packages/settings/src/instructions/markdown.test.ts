import { expect, test } from "vitest";
import { forSeeds } from "../../../../test/support/random.ts";
import { scanInstructions } from "./markdown.ts";

test("imports are found in prose, and not in code, comments or addresses", () => {
  const text =
    "See @a.md and (@b/c) or @my\\ notes.md\n`@span` ann@example.test\n```\n@fenced\n```\n<!-- @hidden -->\n@last";
  expect(scanInstructions(text).imports).toEqual(["a.md", "b/c)", "my notes.md", "last"]);
});

test("block comments go, except in code or when they never close", () => {
  expect(scanInstructions("a\n<!-- one\ntwo -->\nb\n```\n<!-- kept -->\n```\n<!-- open\nc").text).toBe(
    "a\nb\n```\n<!-- kept -->\n```\n<!-- open\nc",
  );
});

test("text without comments comes through whole", () =>
  forSeeds(300, (random) => {
    const text = random.text(60).replaceAll("\r", "");
    expect(scanInstructions(text).text).toBe(text.trim());
  }));
