import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { declare, fixture } from "../mcp/servers.ts";
import { call, expect, test } from "../support/fixture.ts";
import { edit, play, read, write } from "../tools/play.ts";
import { filler, KEY, KEY_LINES, MASK, TOKEN } from "./samples.ts";

const bash = (command) => call("Bash", { command });

test("secrets reach neither the model nor the transcript nor an offloaded file", async ({ world }) => {
  const ownKey = "a-gateway-key-of-no-known-format";
  world.write({
    env: `A=${TOKEN}\nB=${ownKey}\nC=1\n`,
    key: KEY,
    wide: `${"-".repeat(1980)} ${TOKEN}\n`,
    many: `${"line of text\n".repeat(6000)}${TOKEN}\n`,
  });
  const grep = (more) => call("Grep", { pattern: ".", output_mode: "content", head_limit: 0, ...more });
  const steps = [
    [read("env"), read("key"), read("key", { offset: 4, limit: 2 }), read("wide"), edit("env", "C=1", "C=2")],
    [
      grep({ path: "key" }),
      grep({ path: "key", offset: 3, head_limit: 2 }),
      grep({ path: "many" }),
      bash("cat env key"),
      bash("cat many"),
      bash("sed -n 3,5p key; grep -rn -m3 '^[^-]' key /dev/null"),
      grep({ path: "key", pattern: "^[^-]{64}$" }),
    ],
  ];
  const { model, texts, stdout } = await play(world, steps, {
    prompt: "see @env",
    env: { ANTHROPIC_API_KEY: ownKey },
    args: ["--output-format", "stream-json", "--verbose"],
  });
  expect(texts[0]).toMatch(/^1\tA=\[\[secret:github-token:\w+\]\]\n2\tB=\[\[secret:credential:/);
  expect(model.lastRequest.raw).toContain("stands for a secret");
  const stored = readdirSync(world.path("~/.rein/projects"), { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  const places = [
    model.lastRequest.raw,
    stdout,
    ...stored.map((entry) => readFileSync(join(entry.parentPath, entry.name), "latin1")),
  ];
  for (const secret of [TOKEN.slice(0, 14), ownKey, ...KEY_LINES])
    expect(places.filter((place) => place.includes(secret))).toHaveLength(0);
});

test("Edit and Write put the value back, after a resume too, and refuse it elsewhere", async ({ world }) => {
  world.write({ env: `TOKEN=${TOKEN}\n`, key: KEY });
  const { texts } = await play(world, [[read("env"), read("key")]]);
  const [mask] = MASK.exec(texts[0]);
  const { failed } = await play(
    world,
    [
      [
        edit("env", `TOKEN=${mask}`, `GH=${mask}`),
        write("env", `# new\nGH=${mask}\n`),
        write("key", `${texts[1].replace(/^\d+\t/gm, "")}\n# end\n`),
      ],
      [write("other", mask), edit("env", filler(3), "x", { replace_all: true }), bash(`echo '${mask}' > other`)],
    ],
    { args: ["--continue"] },
  );
  expect(failed.slice(2)).toEqual([false, false, false, true, true, true]);
  expect([world.read("env"), world.read("key"), world.exists("other")]).toEqual([
    `# new\nGH=${TOKEN}\n`,
    `${KEY}# end\n`,
    false,
  ]);
});

test("the user's settings turn masking off, and an untrusted project's do not", async ({ world }) => {
  world.write({ env: TOKEN });
  world.settings("project", { maskSecrets: false });
  const untrusted = await world.ask("@env", () => ({ text: "done" }));
  expect(untrusted.model.requests.some(({ raw }) => raw.includes(TOKEN))).toBe(false);
  world.settings("project", {});
  world.settings("user", { maskSecrets: false });
  expect((await play(world, [read("env")])).texts[0]).toContain(TOKEN);
});

test("the key that apiKeyHelper prints is masked", async ({ world }) => {
  world.write({ "~/key": "a-helper-key-of-no-known-format" });
  world.settings("user", { apiKeyHelper: "cat ~/key" });
  const { texts } = await play(world, [read("~/key")], { env: { ANTHROPIC_API_KEY: undefined } });
  expect(texts[0]).toMatch(/^1\t\[\[secret:credential:/);
});

test("an MCP call that holds a mask is refused", async ({ world }) => {
  declare(world, { files: fixture({ tools: ["save"] }) });
  const save = (content) => call("mcp__files__save", { content });
  const { failed, texts } = await play(world, [save("A=1"), save("A=[[secret:github-token:0123456789ab]]")]);
  expect([failed, texts[1]]).toEqual([[false, true], expect.stringContaining("holds a secret's mask")]);
});
