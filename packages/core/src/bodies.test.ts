import { expect, test } from "vitest";
import { forSeeds } from "../../../test/support/random.ts";
import { limitBody, limitEvents } from "./bodies.ts";

const refusal = () => new Error("too large");
const inChunks = (chunks: string[]) => new Response(ReadableStream.from(chunks.map((chunk) => Buffer.from(chunk))));

test("a body passes up to its limit, and fails one byte past it", async () => {
  expect(await limitBody(inChunks(["ab", "é"]), 4).text()).toBe("abé");
  await expect(limitBody(inChunks(["ab", "é"]), 3).text()).rejects.toThrow("over 3 bytes");
});

test.for(["\n", "\r\n", "\r"])("events with %j line ends are measured one by one, wherever chunks end", (end) =>
  forSeeds(100, async (random) => {
    const small = `data: one${end}data: two${end}${end}`.repeat(20);
    const cut = (text: string) => {
      const chunks = [];
      for (let at = 0; at < text.length; at += chunks.at(-1).length)
        chunks.push(text.slice(at, at + random.int(1, 60)));
      return inChunks(chunks);
    };

    expect(await limitEvents(cut(small), 25, refusal).text()).toBe(small);
    const large = `${small}${`data: line${end}`.repeat(3)}${end}${small}`;
    await expect(limitEvents(cut(large), 25, refusal).text()).rejects.toThrow("too large");
  }),
);
