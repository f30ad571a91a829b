import { promptArguments } from "../../packages/mcp/src/prompt-commands.ts";
import { findMentions } from "../../packages/mcp/src/resources.ts";
import { stdioTransport } from "../../packages/mcp/src/transports.ts";
import { expect, forSeeds, test } from "../support/fixture.ts";

test("messages survive any split of the byte stream, with CRLF and log lines between them", () =>
  forSeeds(50, async (random) => {
    const messages = ["é", "日本語", "😀\n"].map((text, id) => ({ jsonrpc: "2.0", id, result: { text } }));
    const noise = ["", "log line\n", "\n", `${"\x1b[0m".repeat(300)}\n`];
    const lines = messages.map((message) => random.pick(noise) + JSON.stringify(message) + random.pick(["\n", "\r\n"]));
    const bytes = Buffer.from(lines.join(""));
    const stdout = new ReadableStream({
      start(controller) {
        for (let at = 0, size = 0; at < bytes.length; at += size) {
          size = random.pick([1, 2, 7, 100]);
          controller.enqueue(bytes.subarray(at, at + size));
        }
        controller.close();
      },
    });
    const transport = stdioTransport({ stdout, write() {}, ended: Promise.resolve("ended"), async stop() {} }, 10_000);
    const received = [];
    transport.onmessage = (message) => received.push(message);
    await new Promise<void>((resolve) => Object.assign(transport, { onclose: resolve }).start());
    expect([received, transport.ending]).toEqual([messages, "ended"]);
  }));

test.for([
  ["a", { first: "a" }],
  ["'a b' \"c d\"", { first: "a b", rest: "c d" }],
  ["a don't  stop", { first: "a", rest: "don't  stop" }],
] as const)("the prompt arguments %s", ([typed, values]) => {
  const prompt = { name: "p", arguments: [{ name: "first", required: true }, { name: "rest" }] };
  expect(promptArguments(prompt, typed)).toEqual(values);
});

test("a mention needs a known server, and leaves the sentence's punctuation behind", () => {
  const text = "See @db:x://a/1, (@plugin:kit:tea:y://b). Mail me@db:z or @other:q. Again @db:x://a/1";
  expect(findMentions(text, ["db", "plugin:kit:tea"])).toEqual([
    { server: "db", uri: "x://a/1" },
    { server: "plugin:kit:tea", uri: "y://b" },
  ]);
});
