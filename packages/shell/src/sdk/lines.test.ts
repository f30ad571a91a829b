import { expect, test } from "vitest";
import { readLines } from "./lines.ts";

test("lines are the same wherever the stream is cut", async () => {
  const bytes = Buffer.from("añ😀\n\n日本\nlast");
  for (let first = 0; first <= bytes.length; first++) {
    for (let second = first; second <= bytes.length; second++) {
      async function* chunks() {
        yield* [bytes.subarray(0, first), bytes.subarray(first, second), bytes.subarray(second)];
      }
      expect(await Array.fromAsync(readLines(chunks(), 7))).toEqual(["añ😀", "", "日本", "last"]);
    }
  }
});
