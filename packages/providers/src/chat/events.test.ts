import type { ModelRequest } from "@rein/core";
import { expect, test } from "vitest";
import { forSeeds, type Random } from "../../../../test/support/random.ts";
import { ReplyBuilder } from "../reply.ts";
import { type Chunk, chatEvents } from "./events.ts";

const request = { model: { id: "lab/m" }, system: [], tools: [], messages: [] } as unknown as ModelRequest;

function cut(text: string, random: Random): string[] {
  const pieces: string[] = [];
  for (let rest = text; rest !== ""; rest = rest.slice(pieces.at(-1)?.length))
    pieces.push(rest.slice(0, random.int(1, 6)));
  return pieces;
}

async function assemble(chunks: Chunk[]) {
  const builder = new ReplyBuilder();
  for await (const event of chatEvents(ReadableStream.from(chunks), request, Infinity)) builder.add(event);
  return builder;
}

test("a reply is the same however it is cut, and however its calls are numbered", () =>
  forSeeds(200, async (random) => {
    const [thinking, text] = [`t${random.text(20)}`, `x${random.text(20)}`];
    const inputs = random.array(0, 4, () => ({ nested: { value: random.text(10) } }));
    const [sharedIndex, repeatsName, hasIds] = [random.chance(), random.chance(), random.chance()];
    const calls = inputs.flatMap((input, position) =>
      cut(JSON.stringify(input), random).map((piece, order) => ({
        index: sharedIndex ? 0 : position,
        id: hasIds && order === 0 ? `id${position}` : undefined,
        function: { name: order === 0 || repeatsName ? "Tool" : undefined, arguments: piece },
      })),
    );
    const deltas = [
      ...cut(thinking, random).map((reasoning) => ({ reasoning })),
      ...cut(text, random).map((content) => ({ content })),
      ...calls.map((fragment) => ({ tool_calls: [fragment] })),
    ];

    const { message } = await assemble([
      ...deltas.map((delta) => ({ choices: [{ delta }] })),
      { choices: [{ finish_reason: "stop" }] },
    ]);

    expect(message?.content).toMatchObject([
      { thinking },
      { text },
      ...inputs.map((input) => ({ name: "Tool", input })),
    ]);
  }));

test.for([null, "error"])("a stream whose finish reason is %s stays unfinished", async (finish_reason) => {
  const { finished } = await assemble([{ choices: [{ delta: { content: "half" }, finish_reason }] }]);

  expect(finished).toBe(false);
});
