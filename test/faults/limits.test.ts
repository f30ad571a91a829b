import { appendFileSync, symlinkSync, truncateSync } from "node:fs";
import { call, describe, expect, say, systemOf, test, textOf, type World } from "../support/fixture.ts";
import { ALLOW, expectOneMessage, MEMORY_CAP, nested } from "./support.ts";

const DEEP = nested(1_000_000);
const STREAM = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"];

/** Two gigabytes, twice the cap. It is sparse after `start`, so it takes no space. */
function writeHuge(world: World, path: string, start = "") {
  world.write({ [path]: start });
  truncateSync(world.path(path), 2 ** 31);
}

function hookOn(world: World, event: string, hook: object) {
  world.settings("user", { hooks: { [event]: [{ hooks: [{ type: "command", ...hook }] }] } });
}

describe("under a memory cap, deep nesting", () => {
  test("in settings stops the run and names the file", async ({ world }) => {
    world.settings("project", `{"unknown": ${DEEP}}`);

    expectOneMessage(await world.ask("hi", [], MEMORY_CAP), /settings\.json is nested more than 200 levels deep/);
  });

  test.for([".mcp.json", "~/.claude.json"])("in %s skips its servers and names the file", async (file, { world }) => {
    world.write({ [file]: `{"mcpServers": {"a": {"command": "true", "unknown": ${DEEP}}}}` });
    const { stderr, stdout } = await world.ask("hi", [say("done")], MEMORY_CAP);

    expect(stderr).toMatch(/\.json.*nested more than 200 levels/);
    expect(stdout).toBe("done\n");
  });

  test("in a tool's input fails that call, and the limit itself passes and resumes", async ({ world }) => {
    const withDepth = (depth: number) => ({
      calls: [{ name: "Glob", input: {}, rawInput: `{"pattern": "*", "x": ${nested(depth - 1)}}` }],
    });
    const { model, code } = await world.ask("go", [withDepth(1_000_000), withDepth(200), say("done")], MEMORY_CAP);
    expect(model.results().map(({ text }) => text.includes("nested more than 200"))).toEqual([true, false]);
    expect(code).toBe(0);

    const next = await world.ask("again", [say("done")], { args: ["--continue"], ...MEMORY_CAP });
    expect(next.model.lastRequest.raw).toContain(nested(199));
  });

  test("in a hook's output fails that hook", async ({ world }) => {
    world.write({ "answer.json": `{"hookSpecificOutput": {"updatedInput": {"pattern": "*", "x": ${DEEP}}}}` });
    hookOn(world, "PreToolUse", { command: "cat answer.json" });
    const { stderr, stdout } = await world.ask("go", [call("Glob", { pattern: "*" }), say("done")], MEMORY_CAP);

    expect(stderr).toMatch(/hook `cat answer.json`.*nested more than 200 levels/);
    expect(stdout).toBe("done\n");
  });

  test("in a transcript's line loses only that line", async ({ world }) => {
    await world.ask("first", [say("one")]);
    const user = world.transcript().find(({ type }) => type === "user");
    const line = JSON.stringify({ ...user, uuid: "deep" }).replace('"text":', `"x":${DEEP},"text":`);
    appendFileSync(world.transcriptPath(), `${line}\n`);
    const { model, stdout } = await world.ask("second", [say("two")], { args: ["--continue"], ...MEMORY_CAP });

    expect(stdout).toBe("two\n");
    expect(textOf(model.lastRequest)).toMatch(/first.*one.*second/s);
  });

  test("in a client's message is refused, and the next one is served", async ({ world }) => {
    await world.serve([say("done")]);
    const user = (content: string) => `{"type": "user", "message": {"role": "user", "content": ${content}}}\n`;
    const { stderr, lines } = await world.run(STREAM, { stdin: user(DEEP) + user('"hi"'), ...MEMORY_CAP });

    expect(stderr).toMatch(/Line 1.*nested more than 200 levels/);
    expect(lines().map(({ result }) => result)).toContain("done");
  });

  test("in a notebook fails the call", async ({ world }) => {
    world.write({ "a.ipynb": `{"cells": [], "nbformat": 4, "metadata": {"x": ${DEEP}}}` });
    const { model } = await world.ask("go", [call("Read", { file_path: "a.ipynb" }), say("done")], MEMORY_CAP);

    expect(model.results()[0].text).toMatch(/nested more than 200 levels/);
  });

  test.for([
    ["brackets", `x: ${nested(200_000)}`],
    [
      "aliases",
      `a0: &a0 [x]\n${Array.from({ length: 40 }, (_, i) => `a${i + 1}: &a${i + 1} [*a${i}, *a${i}]`).join("\n")}`,
    ],
  ])("of %s in frontmatter leaves the rest of the skill usable", async ([, yaml], { world }) => {
    world.write({
      "~/.claude/skills/deep/SKILL.md": `---\ndescription: Dives.\nlicense: x\n${yaml}\n---\nHold your breath.`,
    });
    const { model } = await world.ask("/deep", [say("done")], MEMORY_CAP);

    expect(textOf(model.lastRequest)).toContain("Hold your breath.");
  });

  test("in a command is never approved by a rule", async ({ world }) => {
    const command = `echo ${"$(".repeat(3000)}touch ran${")".repeat(3000)}`;
    const args = ["--allowedTools", "Bash(echo *)"];
    const { model } = await world.ask("go", [call("Bash", { command }), say("done")], { args, ...MEMORY_CAP });

    expect([model.results()[0].isError, world.exists("ran")]).toEqual([true, false]);
  });
});

describe("under a memory cap, 2 GB", () => {
  test("of settings stops the run", async ({ world }) => {
    writeHuge(world, ".claude/settings.json");

    expectOneMessage(await world.ask("hi", [], MEMORY_CAP), /settings\.json has 2147483648 bytes, over the limit/);
  });

  test.for(["~/.claude/CLAUDE.md", "~/.claude.json", "~/.claude/skills/big/SKILL.md", "~/.claude/agents/big.md"])(
    "of %s is skipped with a warning",
    async (file, { world }) => {
      writeHuge(world, file);
      const { stdout, stderr } = await world.ask("hi", [say("done")], MEMORY_CAP);

      expect(stderr).toMatch(/over the limit/);
      expect(stdout).toBe("done\n");
    },
  );

  test.for(["big.txt", "big.png", "big.pdf", "big.ipynb"])("of %s gives short results", async (name, { world }) => {
    writeHuge(world, name, "text\n".repeat(5000));
    const file_path = world.path(name);
    const script = [
      call("Read", { file_path }),
      call("Read", { file_path, limit: 2 }),
      call("Edit", { file_path, old_string: "text", new_string: "word" }),
      call("Write", { file_path, content: "short" }),
      say("done"),
    ];
    const { model, stdout } = await world.ask(`look at @${name}`, script, { args: ALLOW, ...MEMORY_CAP });

    expect(stdout).toBe("done\n");
    expect(model.lastRequest.bytes).toBeLessThan(200_000);
    for (const { text } of model.results()) expect(text).not.toMatch(/memory/i);
    expect(model.results()[2].isError).toBe(true);
  });

  test("of a torn last line does not hide the transcript", async ({ world }) => {
    await world.ask("first", [say("one")]);
    truncateSync(world.transcriptPath(), 2 ** 31);
    const { model, stdout } = await world.ask("second", [say("two")], { args: ["--continue"], ...MEMORY_CAP });

    expect(stdout).toBe("two\n");
    expect(textOf(model.lastRequest)).toMatch(/first.*one.*second/s);
  });
});

describe("under a memory cap, endless", () => {
  test.for([
    ["a prompt", ["-p"], /Standard input is over/],
    ["a client's message", STREAM, /67108864 bytes/],
    ["an editor's message", ["acp"], /33554432 byte limit/],
  ])("input as %s is refused", async ([, args, cause], { world }) => {
    const wrap = [...MEMORY_CAP.wrap, "sh", "-c", 'cat /dev/zero 2>/dev/null | "$@"', "-"];

    expectOneMessage(await world.run(args, { wrap }), cause);
  });

  test("output from a hook is cut", async ({ world }) => {
    hookOn(world, "UserPromptSubmit", { command: "head -c 1200000000 /dev/zero" });
    const { model, stdout, stderr } = await world.ask("hi", [say("done")], MEMORY_CAP);

    expect([stdout, stderr]).toEqual(["done\n", ""]);
    expect(model.lastRequest.bytes).toBeLessThan(100_000);
  });

  test("output from an HTTP hook fails that hook", async ({ world }) => {
    const chunk = Buffer.alloc(1 << 20, " ");
    const fetch = () => new Response(new ReadableStream({ pull: (stream) => stream.enqueue(chunk) }));
    using server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch });
    hookOn(world, "UserPromptSubmit", { type: "http", url: server.url.href });
    const { stdout, stderr } = await world.ask("hi", [say("done")], MEMORY_CAP);

    expect(stderr).toMatch(/hook .* failed: .*33554432 bytes/);
    expect(stdout).toBe("done\n");
  });

  test("output from an MCP server ends that server", async ({ world }) => {
    world.write({ "~/.claude.json": { mcpServers: { flood: { command: "cat", args: ["/dev/zero"] } } } });
    const { stdout, stderr } = await world.ask("hi", [say("done")], MEMORY_CAP);

    expect(stderr).toMatch(/flood.*a message of more than/);
    expect(stdout).toBe("done\n");
  });

  test("cycles of imports and links are each read once", async ({ world }) => {
    world.write({
      "CLAUDE.md": "Alpha. @b.md @CLAUDE.md",
      "b.md": "Beta. @CLAUDE.md @b.md",
      ".claude/rules/c.md": "Gamma.",
    });
    world.write({ ".claude/skills/a/SKILL.md": "---\ndescription: Delta.\n---\n", ".claude/commands/e.md": "Go." });
    for (const folder of ["rules", "skills", "commands"]) {
      symlinkSync(".", world.path(`.claude/${folder}/again`));
      symlinkSync("self.md", world.path(`.claude/${folder}/self.md`));
    }
    const { model } = await world.ask("hi", [say("done")], MEMORY_CAP);

    const sent = systemOf(model.lastRequest) + textOf(model.lastRequest);
    expect(sent.match(/(Alpha|Beta|Gamma|Delta)\./g)?.toSorted()).toEqual(["Alpha.", "Beta.", "Delta.", "Gamma."]);
  });
});
