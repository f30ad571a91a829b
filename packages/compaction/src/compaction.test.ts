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

test("a latest message over the whole budget is cut, and says so", () => {
  const [first, latest] = withinBudget(["task", "x".repeat(1000)], 200);
  expect([first, latest]).toEqual(["task", expect.stringMatching(/^x{99}…\n\[Cut for length/)]);
});
