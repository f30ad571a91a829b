import { call, calls, expect, type RecordedRequest, resultsOf, say, test, textOf } from "../support/fixture.ts";
import { ALLOW_BASH, cachedParts, printing, SIGNING_MODEL, SMALL_MODEL } from "./helpers.ts";

const args = [...SMALL_MODEL, ...ALLOW_BASH];
const rounds = (count: number, tokens: number) =>
  Array.from({ length: count }, (_, i) => printing(`run${i}`, tokens, { text: `Thought ${i}.` }));
const clearedIn = (request: RecordedRequest) => resultsOf(request).filter(({ text }) => text.startsWith("[Cleared"));
const pathIn = (text = "") => /\/\S+\.txt/.exec(text)?.[0] ?? "";

test("an oversized result goes to disk whole, and the model can read it there", async ({ world }) => {
  world.settings("user", { limits: { toolResultMaxChars: 5000 } });
  world.write({ "big.txt": Array.from({ length: 200 }, (_, i) => `match ${i} ${"x".repeat(50)}\n`).join("") });
  const read = (request: RecordedRequest) => call("Read", { file_path: pathIn(resultsOf(request)[0]?.text) });
  const { model } = await world.ask("go", [
    call("Grep", { pattern: "match", output_mode: "content" }),
    read,
    say("done"),
  ]);

  const [preview, whole] = model.results();
  expect(preview?.text.length).toBeLessThan(2400);
  expect(preview?.text).toContain("match 0 ");
  expect(whole?.text).toContain("match 199 ");
});

test("one message's results are capped at 200,000 characters", async ({ world }) => {
  const { model } = await world.ask("go", [calls(...rounds(9, 7000)), say("done")], { args });

  const texts = model.results().map(({ text }) => text);
  const previews = texts.filter((text) => text.startsWith("[Output too large"));
  expect(texts.join("").length).toBeLessThanOrEqual(200_000);
  expect(previews).toHaveLength(3);
  expect(world.read(pathIn(previews[0]))).toContain("00700 run");
});

test("old results are cleared in one batch past 40,000 tokens, and the three newest stay", async ({ world }) => {
  const { model } = await world.ask("go", [...rounds(10, 4800), say("done")], { args, billed: true });

  expect(model.requests.map((request) => clearedIn(request).length)).toEqual([0, 0, 0, 0, 0, 0, 0, 0, 0, 6, 6]);
  const [first] = clearedIn(model.lastRequest);
  expect(first?.text).toMatch(/^\[Cleared: Bash seq .*run0.*\]$/);
  expect(world.read(pathIn(first?.text))).toBe(model.results()[0]?.text);
});

test("results that the model has not seen are never cleared", async ({ world }) => {
  const { model } = await world.ask("go", [calls(...rounds(8, 6000)), say("done")], { args });

  expect(clearedIn(model.lastRequest)).toEqual([]);
  expect(model.results().every(({ text }) => text.includes("00600 run"))).toBe(true);
});

test("a clearing waits while the cache rewrite would cost more than it saves", async ({ world }) => {
  const write = call("Write", { file_path: world.path("big.txt"), content: "x".repeat(400_000) });
  const script = [...rounds(1, 4800), write, ...rounds(8, 4800), say("done")];
  const { model } = await world.ask("go", script, {
    args: [...SIGNING_MODEL, "--allowedTools", "Bash,Write"],
    billed: true,
  });

  expect(clearedIn(model.lastRequest)).toEqual([]);
});

test("a cold cache is a moment to clear, below the trigger too", async ({ world }) => {
  const model = await world.serve([...rounds(8, 4800), say("done"), say("again")]);
  await world.run(["-p", "go", ...args]);
  expect(clearedIn(model.lastRequest)).toEqual([]);

  const path = world.transcriptPath();
  const anHourAgo = new Date(Date.now() - 3_600_000).toISOString();
  world.write({ [path]: world.read(path).replace(/"timestamp":"[^"]+"/g, `"timestamp":"${anHourAgo}"`) });
  await world.run(["-p", "-c", "more", ...args]);
  expect(clearedIn(model.lastRequest)).toHaveLength(5);
});

test("a long run with signed thinking keeps its cache, the model's words and every result", async ({ world }) => {
  const options = { args: [...SIGNING_MODEL, ...ALLOW_BASH], signed: true, billed: true };
  const { model, stdout } = await world.ask("go", [...rounds(80, 4000), say("done")], options);
  expect(stdout).toBe("done\n");

  const last = textOf(model.lastRequest);
  expect(last.match(/Thought \d+\./g)).toEqual(Array.from({ length: 80 }, (_, i) => `Thought ${i}.`));
  const fold = /<earlier_steps>.*?<\/earlier_steps>/s.exec(last)?.[0];
  expect(world.read(pathIn(fold))).toMatch(/command: seq .*run0/);
  const saved = await world.run(["--ripgrep", "-oI", "00400 run\\d+", world.transcriptPath().replace(".jsonl", "")]);
  expect(new Set(`${saved.stdout}${last}`.match(/00400 run\d+/g)).size).toBe(80);

  const audits = (await world.run(["tokens", "--json"])).json() as unknown as {
    predicted: number;
    billed: number;
    miss?: { cause: string };
  }[];
  for (const [index, { predicted, billed, miss }] of audits.entries()) {
    if (index < 3) continue;
    const before = cachedParts(model.request(index - 1));
    const extendsLast = Bun.deepEquals(cachedParts(model.request(index)).slice(0, before.length), before);
    expect(miss?.cause).toEqual(extendsLast ? undefined : expect.stringContaining("results were cleared"));
    expect(Math.abs(predicted - billed)).toBeLessThan(extendsLast ? 0.01 * billed : 0.15 * billed);
    expect(model.request(index).usage?.cache_read_input_tokens).toBeGreaterThan(0);
  }
  expect(audits.filter(({ miss }) => miss).length).toBeLessThan(12);
  expect((await world.run(["tokens"])).stdout).toMatch(
    /Predicted +Billed.*cache miss of [\d,]+: results were cleared.*Mean prediction error/s,
  );
});

test("a file is read again once its result has been cleared", async ({ world }) => {
  world.write({ "a.txt": "a line of the file\n".repeat(300) });
  const read = call("Read", { file_path: world.path("a.txt") });
  const { model } = await world.ask("go", [read, read, ...rounds(9, 4800), read, say("done")], { args });

  expect(model.results()[1]?.text).not.toContain("a line of the file");
  expect(model.results().at(-1)?.text).toContain("a line of the file");
});
