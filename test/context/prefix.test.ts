import { ALLOW, declare, fixture } from "../mcp/servers.ts";
import { Client } from "../sdk/client.ts";
import { call, expect, newTextOf, type ScriptedModel, say, test } from "../support/fixture.ts";
import { cachedParts, SIGNING_MODEL } from "./helpers.ts";

const SIGNED = { signed: true, billed: true };
const answers = (count: number) => Array.from({ length: count }, () => say("ok"));

function expectEachExtendsTheLast({ requests }: ScriptedModel) {
  for (const [index, request] of requests.slice(1).entries()) {
    const before = cachedParts(requests[index]);
    expect(cachedParts(request).slice(0, before.length), `request ${index + 1}`).toEqual(before);
  }
}

test("C4: every change of mode, and an edited instruction file, only append", async ({ world }) => {
  const modes = ["plan", "acceptEdits", "bypassPermissions", "dontAsk", "plan", "default"];
  const model = await world.serve(answers(modes.length + 1), SIGNED);
  const flags = ["--allow-dangerously-skip-permissions", "--permission-prompt-tool", "stdio"];
  const client = new Client(world, [...SIGNING_MODEL, ...flags]);
  await client.ask("go");
  for (const mode of modes) {
    expect(await client.control("set_permission_mode", { mode })).toMatchObject({ subtype: "success" });
    world.write({ "CLAUDE.md": `A rule for ${mode}.` });
    await client.ask("again");
    expect(newTextOf(model.lastRequest)).toContain(`A rule for ${mode}.`);
  }

  expectEachExtendsTheLast(model);
});

test("C4: a server that connects late, and its new tools, only append", async ({ world }) => {
  declare(world, { slow: fixture({ waitFor: world.path("go"), tools: ["grow"], instructions: "Here at last." }) });
  const letItConnect = () => {
    world.write({ go: "" });
    return call("ToolSearch", { query: "grow" });
  };
  const model = await world.serve([letItConnect, call("mcp__slow__grow"), say("all done")], SIGNED);
  world.settings("user", { permissions: { allow: ["mcp__slow"] } });
  const terminal = world.terminal([...SIGNING_MODEL, "go"]);
  await terminal.waitFor("all done");

  expect(newTextOf(model.request(1))).toContain("Here at last.");
  expect(model.results()[1].text).toBe("grown");
  expectEachExtendsTheLast(model);
});

test("C4: a server, a skill and an agent that are added before a resume only append", async ({ world }) => {
  const skill = (description: string) => `---\nname: ${description}\ndescription: ${description}\n---\nSteps.\n`;
  declare(world, { first: fixture() });
  world.write({ "~/.claude/skills/brew/SKILL.md": skill("brew") });
  const model = await world.serve(answers(2), SIGNED);
  await world.run(["-p", "go", ...SIGNING_MODEL, ...ALLOW]);
  declare(world, { first: fixture({ tools: ["echo", "other"] }), second: fixture() });
  world.write({ "~/.claude/skills/pour/SKILL.md": skill("pour"), "~/.claude/agents/taster.md": skill("taster") });
  await world.run(["-p", "-c", "again"]);

  for (const name of ["second", "pour", "taster"]) expect(newTextOf(model.lastRequest)).toContain(name);
  expectEachExtendsTheLast(model);
});
