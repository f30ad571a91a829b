import { lstatSync, symlinkSync } from "node:fs";
import { call, calls, expect, say, test, textOf, toolNamesOf } from "../support/fixture.ts";
import { meanwhile, play, read, write } from "../tools/play.ts";

const bash = (command: string) => call("Bash", { command });
const done = say("done");
const JSON_OUTPUT = ["--output-format", "json"];
const MODES = ["default", "acceptEdits", "plan", "dontAsk", "bypassPermissions"];

/** A hook that answers every question as "always allow" does. */
function alwaysAllow(world) {
  world.write({
    "~/always": String.raw`#!/bin/sh
saved=$(sed -n 's/.*"permission_suggestions":\(\[{[^]]*\]}\]\).*/\1/p')
[ -n "$saved" ] || saved='[]'
printf '{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"allow","updatedPermissions":%s}}}' "$saved"
`,
  });
  world.settings("user", {
    hooks: { PermissionRequest: [{ hooks: [{ type: "command", command: world.path("~/always") }] }] },
  });
}

test("P1: a chain is judged part by part, and an unanswered question is a listed denial", async ({ world }) => {
  world.write({ build: "#!/bin/sh\necho built\n" });
  world.settings("user", { permissions: { allow: ["Bash(./build *)", "Bash(tee *)"] } });
  const run = await world.ask("go", [bash("./build a | tee -i"), bash("./build a; touch z"), done], {
    args: JSON_OUTPUT,
  });
  expect(run.model.results().map(({ text }) => text)).toEqual([
    expect.stringContaining("built"),
    expect.stringContaining("No rule allows `touch z`"),
  ]);
  expect(run.json().permission_denials).toMatchObject([
    { tool_name: "Bash", tool_input: { command: "./build a; touch z" } },
  ]);
  expect(world.exists("z")).toBe(false);
});

test.for(MODES)("P2: a deny blocks the whole line in %s mode", async (mode, { world }) => {
  const args = ["--permission-mode", mode, "--allowedTools", "Bash", "--disallowedTools", "Bash(touch *)"];
  const { model } = await world.ask("go", [bash("echo go > first && touch z"), done], { args });
  expect(model.results()[0]).toMatchObject({ isError: true, text: expect.stringContaining("deny rule Bash(touch *)") });
  expect([world.exists("first"), world.exists("z")]).toEqual([false, false]);
});

test("P3: a denied file's text never reaches the model", async ({ world }) => {
  world.initGit({ "diary.txt": "plum-7391\n", "notes.txt": "plum jam\n" });
  world.settings("user", { permissions: { deny: ["Read(diary.txt)"], allow: ["Bash"] } });
  const read = call("Read", { file_path: world.path("diary.txt") });
  const commands = [
    "ln -s diary.txt link; cat link",
    "cat diary.txt",
    "cat *.txt",
    "grep -r plum .",
    "rg plum",
    "git show",
    "ls | xargs cat",
  ];
  const { model } = await world.ask("see @diary.txt", [
    calls(read, call("Grep", { pattern: "plum", output_mode: "content" }), ...commands.map(bash)),
    call("Agent", { description: "look", prompt: "read the diary", run_in_background: false }),
    calls(read, bash("cat diary.txt")),
    say("I could not"),
    done,
  ]);
  expect(model.requests).toHaveLength(5);
  expect(textOf(model.lastRequest)).toContain("plum jam");
  expect(JSON.stringify(model.requests.map(({ body }) => body))).not.toContain("7391");
});

test("P4: always allowing a long heredoc saves a short rule or nothing", async ({ world }) => {
  alwaysAllow(world);
  world.write({ tool: "#!/bin/sh\nwc -l\n" });
  const heredoc = `<<'EOF'\n${"echo 'a (b) *'\n".repeat(40)}EOF`;
  const { model } = await world.ask("go", [bash(`./tool ${heredoc}`), bash(`sh ${heredoc}`), done]);
  expect(model.results().map(({ isError }) => isError)).toEqual([false, false]);
  expect(world.readJson(".claude/settings.local.json")).toEqual({ permissions: { allow: ["Bash(./tool *)"] } });
  expect((await world.run(["permissions", "check", "Bash(./tool x)"])).stdout).toMatch(/^allow: /);
});

test("G1: twelve runs that each save an approval keep all twelve", async ({ world }) => {
  alwaysAllow(world);
  const names = [..."abcdefghijkl"].map((letter) => `task-${letter}`);
  world.write({ tool: "#!/bin/sh\n" });
  await world.serve(({ body, ...rest }) => {
    const answered = body.messages.some(({ role }) => role === "assistant");
    return answered ? done : bash(`./tool ${/task-\w/.exec(textOf({ body, ...rest }))?.[0]}`);
  });
  await Promise.all(names.map((name) => world.run(["-p", name])));
  const saved = world.readJson(".claude/settings.local.json").permissions.allow;
  expect(saved.sort()).toEqual(names.map((name) => `Bash(./tool ${name} *)`));
});

test("G3: rules follow their file, and outlast a typo in it", async ({ world }) => {
  const after = (change: () => void, reply) => () => {
    change();
    return reply;
  };
  world.settings("user", { permissions: { allow: ["Bash"] } });
  const { model, stderr } = await world.ask("go", [
    after(() => world.settings("user", { permissions: { allow: ["Bash"], deny: ["Bash(touch *)"] } }), bash("true")),
    after(() => world.write({ "~/.claude/settings.json": '{"permissions": ' }), bash("true")),
    bash("touch z"),
    done,
  ]);
  expect(model.results()[2].text).toContain("deny rule Bash(touch *)");
  expect(stderr).toContain("settings.json");
});

test("a bare deny takes the tool out of the request", async ({ world }) => {
  const { model } = await world.ask("go", [done], { args: ["--disallowedTools", "Bash"] });
  expect(toolNamesOf(model.lastRequest)).toContain("Read");
  expect(toolNamesOf(model.lastRequest)).not.toContain("Bash");
});

test("auto and an unknown defaultMode fall back to default, and say so", async ({ world }) => {
  expect((await world.ask("go", [done], { args: ["--permission-mode", "auto"] })).stderr).toContain("no auto mode");
  world.settings("user", { permissions: { defaultMode: "allowEdits" } });
  expect(await world.ask("go", [done])).toMatchObject({ code: 0, stderr: expect.stringContaining('"allowEdits"') });
});

test("managed settings lock bypass mode and allow rules", async ({ world }) => {
  world.settings("managed", {
    allowManagedPermissionRulesOnly: true,
    permissions: { disableBypassPermissionsMode: "disable" },
  });
  const refused = await world.ask("go", [], { args: ["--dangerously-skip-permissions"] });
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("managed-settings.json") });
  await world.ask("go", [bash("touch z"), done], { args: ["--allowedTools", "Bash"] });
  expect(world.exists("z")).toBe(false);
});

test("permissions check prints the verdict, the rule and its file", async ({ world }) => {
  world.settings("project", { permissions: { deny: ["Bash(git push *)"] } });
  const { stdout, code } = await world.run(["permissions", "check", "Bash(git push -f)"]);
  const file = world.path(".claude/settings.json");
  expect([stdout, code]).toEqual([`deny: \`git push -f\` matches the deny rule Bash(git push *) from ${file}.\n`, 0]);
});

test("/permissions adds, lists and removes a rule, and /add-dir opens a directory", async ({ world }) => {
  await world.serve([]);
  await world.run(["-p", "/permissions deny Bash(curl *)"]);
  expect((await world.run(["-p", "/permissions"])).stdout).toContain("deny   Bash(curl *)");
  await world.run(["-p", "/permissions remove Bash(curl *)"]);
  expect(world.readJson(".claude/settings.local.json").permissions.deny).toEqual([]);

  world.write({ "~/lib/a": "" });
  const check = async () => (await world.run(["permissions", "check", "Read(~/lib/a)"])).stdout.split(":")[0];
  expect(await check()).toBe("ask");
  await world.run(["-p", "/add-dir ~/lib --save"]);
  expect(await check()).toBe("allow");
});

test("G2: an approval keeps a linked file's link and its new keys, and needs no trust", async ({ world }) => {
  alwaysAllow(world);
  world.write({ "shared.json": {}, ".claude/.keep": "" });
  symlinkSync("../shared.json", world.path(".claude/settings.local.json"));
  const grow = () => world.write({ "shared.json": { unknown: { nested: 1 } } });
  await play(world, [meanwhile(grow, bash("touch z"))], { permissions: [] });
  expect(world.readJson("shared.json")).toEqual({ unknown: { nested: 1 }, permissions: { allow: ["Bash(touch *)"] } });
  expect(lstatSync(world.path(".claude/settings.local.json")).isSymbolicLink()).toBe(true);
  expect((await world.ask("hello", [done])).code).toBe(0);
});

test("the two fences keep file tools inside, in bypass mode too", async ({ world }) => {
  const permissions = { blockReadsOutsideWorkingDirectories: true, blockWritesOutsideWorkingDirectories: true };
  world.settings("project", { permissions });
  world.write({ "~/out": "o", in: "i" });
  const { failed } = await play(world, [read("~/out"), write("~/new", "n"), read("in"), write("new", "n")]);
  expect(failed).toEqual([true, true, false, false]);
});

test("denyInsteadOfPrompting leaves nothing for a hook to answer", async ({ world }) => {
  alwaysAllow(world);
  world.settings("project", { permissions: { denyInsteadOfPrompting: true } });
  const { texts } = await play(world, [bash("touch z")], { permissions: [] });
  expect([texts[0], world.exists("z")]).toEqual([expect.stringContaining("turns questions into denials"), false]);
});

test("/plan starts plan mode with its task", async ({ world }) => {
  const { texts } = await play(world, [write("z", "")], { prompt: "/plan add z" });
  expect([texts[0], world.exists("z")]).toEqual([expect.stringContaining("Plan mode changes no file"), false]);
});
