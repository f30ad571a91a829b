import { call, expect, say, test } from "../support/fixture.ts";

test("CLAUDE_CODE_SUBPROCESS_ENV_SCRUB keeps the key from commands and hooks, and not from the provider", async ({
  world,
}) => {
  world.settings("user", {
    hooks: { Stop: [{ hooks: [{ type: "command", command: 'echo "[${ANTHROPIC_API_KEY+set}]" > seen' }] }] },
  });
  const script = [call("Bash", { command: 'echo "[${ANTHROPIC_API_KEY+set}]"' }), say("done")];
  const env = { CLAUDE_CODE_SUBPROCESS_ENV_SCRUB: "1", ANTHROPIC_API_KEY: "the-key-for-this-test" };
  const { model } = await world.ask("go", script, { env, args: ["--dangerously-skip-permissions"] });
  expect([model.results()[0].text, world.read("seen")]).toEqual(["[]", "[]\n"]);
  expect(model.lastRequest.headers["x-api-key"]).toBe("the-key-for-this-test");
});

test("managed allowedProviders admits only what it lists, at the addresses that it names", async ({ world }) => {
  const model = await world.serve([say("ok")]);
  const attempt = async (...args) =>
    (await world.run(["-p", "hi", ...args], { env: { OPENAI_BASE_URL: model.url } })).stderr;

  world.settings("managed", { allowedProviders: ["anthropic", "customEndpoint"] });
  expect(await attempt()).toContain("rules out anthropic at an address that it does not name");

  world.settings("managed", { allowedProviders: ["customEndpoint"], env: { ANTHROPIC_BASE_URL: model.url } });
  expect(await attempt("--model", "openai/any")).toContain("rules out openai");
  expect([await attempt(), model.requests.length]).toEqual(["", 1]);
});

test("a reply that outgrows the limit ends the turn, and is not asked for again", async ({ world }) => {
  world.settings("user", { limits: { replyMaxChars: 1000 } });
  const { stdout, code } = await world.ask("hi", [say("word ".repeat(400), { deltaSize: 100, stallAfter: 18 })]);
  expect([stdout, code]).toEqual([expect.stringContaining("passed 1000 characters"), 1]);
});
