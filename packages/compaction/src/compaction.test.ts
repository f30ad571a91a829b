import { expect, test } from "vitest";
import { withinBudget } from "./compaction.ts";
import { extractSummary } from "./summary.ts";

test.for([
  ["<analysis>a</analysis>\n<summary>\nnotes\n</summary>", "notes"],
  ["<analysis>I will write <summary> next</analysis><summary>notes</summary>", "notes"],
  [
    "<summary>the page has <summary>x</summary> and <analysis>y</analysis></summary>",
    "the page has <summary>x</summary> and <analysis>y</analysis>",
  ],
  ["<analysis>a</analysis> notes without tags", "notes without tags"],
  ["<analysis>a</analysis><summary>cut o", "cut o"],
  ["<analysis>cut o", ""],
] as const)("the summary in %j", ([reply, summary]) => {
  expect(extractSummary(reply)).toBe(summary);
});

test("over budget, the latest and the first message stay, then the newest", () => {
  expect(withinBudget(["first", "older", "a long paste", "newer", "last."], 15)).toEqual(["first", "newer", "last."]);
});

test("a first or latest message over the whole budget keeps both its ends, and says so", () => {
  const paste = `Fix this: ${"x".repeat(1000)} Keep the API.`;
  const cut = expect.stringMatching(/^Fix this: x+…\n\[Cut for length.*\nx+ Keep the API\.$/);
  expect(withinBudget(["task", paste], 200)).toEqual(["task", cut]);
  expect(withinBudget([paste, "go on"], 200)).toEqual([cut, "go on"]);
});
