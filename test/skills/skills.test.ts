import { symlinkSync } from "node:fs";
import { hook, markdown, sent, shown } from "../plugins/helpers.ts";
import { call, expect, newTextOf, say, systemOf, test, textOf, toolNamesOf } from "../support/fixture.ts";

const skill = (name, frontmatter, body) => ({ [`~/.claude/skills/${name}/SKILL.md`]: markdown(frontmatter, body) });
const bash = (command) => call("Bash", { command });

/** Sends each prompt once the one before it has been answered. A function runs in between. */
async function converse(world, script, steps, args = []) {
  const model = await world.serve(script);
  const running = world.spawn([
    "-p",
    "--input-format",
    "stream-json",
    "--output-format",
    "stream-json",
    "--verbose",
    ...args,
  ]);
  const results = [];
  for (const step of steps) {
    if (typeof step === "function") await step();
    else {
      running.sendUser(step);
      results.push(await running.waitForLine({ type: "result" }));
    }
  }
  await running.end();
  return { model, results };
}

test("without a skill for the model, the request has neither the tool nor a listing", async ({ world }) => {
  const plain = (await world.ask("hi", [say("ok")])).model.lastRequest;
  world.write(skill("mine", "disable-model-invocation: true"));
  const { model } = await world.ask("hi", [say("ok")]);
  expect(toolNamesOf(plain)).not.toContain("Skill");
  expect([toolNamesOf(model.lastRequest), textOf(model.lastRequest)]).toEqual([toolNamesOf(plain), textOf(plain)]);
});

test("the model gets a listing once, a body on demand, and the skill's files", async ({ world }) => {
  world.write({
    ...skill(
      "tea",
      "name: brew\ndescription: Brews tea\nallowed_tools: Bash\ntools: Bash",
      "Steep $0 for $5. See {baseDir}/pot.txt",
    ),
    ...skill("deploy", "description: Ships\ndisable-model-invocation: true"),
    "~/.claude/skills/tea/pot.txt": "a red pot",
  });
  const script = [
    call("Skill", { skill: "/brew", args: '"earl grey"' }),
    call("Read", { file_path: world.path("~/.claude/skills/tea/pot.txt") }),
    call("Skill", { skill: "deploy" }),
    call("Skill", { skill: "brews" }),
    bash("touch made"),
    say("done"),
  ];
  const { model } = await world.ask("tea please", script);
  expect(textOf(model.request(0))).not.toMatch(/Steep|Ships/);
  expect(textOf(model.lastRequest).match(/Skills for the Skill tool:\n- tea: Brews tea/g)).toHaveLength(1);
  const [body, file, hidden, search, shell] = model.results();
  expect(body.text).toContain(`${world.path("~/.claude/skills/tea")}\n\nSteep earl grey for $5.`);
  expect(file.text).toContain("a red pot");
  expect([hidden.isError, shell.isError]).toEqual([true, true]);
  expect(search.text).toContain("- tea: Brews tea");
});

test("places and precedence", async ({ world }) => {
  world.initGit({
    "../managed/.claude/skills/a/SKILL.md": "managed",
    "~/.claude/skills/a/SKILL.md": "user",
    "~/.claude/commands/b.md": "user",
    "~/.agents/skills/c/SKILL.md": "user",
    ".claude/commands/b.md": "project",
    ".claude/commands/d.md": "command",
    ".claude/commands/db/seed.md": "nested",
    "shared/d/SKILL.md": "linked skill",
    "app/.agents/skills/e/SKILL.md": "near",
    "../added/.claude/skills/f/SKILL.md": "added",
    "../added/.claude/skills/g/SKILL.md": "!`date`",
  });
  symlinkSync("../shared", world.path(".claude/skills"));
  const list = async (...args) => {
    const { stdout } = await world.run(["-p", "/skills", ...args], { cwd: "app" });
    return [...stdout.matchAll(/^\/(\S+).*\n {2}(.*)/gm)].map(([, name, text]) => `${name}=${text}`).sort();
  };
  const mine = ["a=managed", "b=user", "c=user"];
  expect(await list("--add-dir", "../../added")).toEqual([
    ...mine,
    "d=linked skill",
    "db:seed=nested",
    "e=near",
    "f=added",
  ]);
  expect(await list("--setting-sources", "user")).toEqual(mine);
  expect(await list("--bare")).toEqual([]);
  world.settings("managed", { strictPluginOnlyCustomization: ["skills"] });
  expect(await list()).toEqual(["a=managed"]);
});

test("inline shell runs under the rules, and a refusal or failure sends nothing", async ({ world }) => {
  world.write({
    ...skill(
      "ok",
      "allowed-tools: Bash(touch *)",
      "A !`echo one` B\n```!\ntouch made\necho two\n```\nSee @notes.md, not!`x`",
    ),
    ...skill("denied", "description: d", "!`touch other`"),
    ...skill("fails", "description: f", "!`ls missing`"),
    "notes.md": "buy milk",
  });
  expect(await sent(world, "/ok")).toMatch(/buy milk.*A one B\ntwo\nSee @notes.md, not!`x`/s);
  expect(await shown(world, "/denied")).toMatch(/stopped at its command `touch other`.*allowed-tools/s);
  expect(await shown(world, "/fails")).toContain("No such file");
  expect(await shown(world, "/ok", ["--disallowedTools", "Bash(touch *)"])).toContain("Permission denied");
  expect(await sent(world, "/denied", ["--settings", '{"disableSkillShellExecution":true}'])).toContain("[not run");
  expect([world.exists("made"), world.exists("other")]).toEqual([true, false]);
});

test("arguments and output never become commands, even when everything is allowed", async ({ world }) => {
  world.write({
    ...skill("echo", "description: e", '$ARGUMENTS\n!`echo $ARGUMENTS "$ARGUMENTS"; cat note`'),
    note: "!`touch c` $0",
  });
  const text = await sent(world, "/echo !`touch a` ; $(touch b) it's", ["--allowedTools", "Bash"]);
  expect(text).toContain("!`touch a` ; $(touch b) it's !`touch a` ; $(touch b) it's\n!`touch c` $0");
  expect(["a", "b", "c"].filter((name) => world.exists(name))).toEqual([]);
});

test("tools, model and effort last for the turn, and hooks for the session", async ({ world }) => {
  const hooks = JSON.stringify({ Stop: hook("echo stop >> stops") });
  world.write(skill("make", `allowed-tools: Bash(touch *)\ndisallowed-tools: Glob\nmodel: haiku\nhooks: ${hooks}`));
  const glob = call("Glob", { pattern: "*" });
  const script = [bash("touch a"), glob, say("ok"), bash("touch b"), glob, say("ok")];
  const { model } = await converse(world, script, ["/make", "again"]);
  expect(model.results().map(({ isError }) => isError)).toEqual([false, true, true, false]);
  expect([0, 3].map((index) => model.request(index).body.model.includes("haiku"))).toEqual([true, false]);
  expect(world.read("stops")).toBe("stop\nstop\n");
});

test("the model needs approval to load a skill that approves tools", async ({ world }) => {
  world.write(skill("make", "description: m\nallowed-tools: Bash(touch *)"));
  const script = () => [call("Skill", { skill: "make" }), bash("touch a"), say("ok")];
  await world.ask("go", script());
  expect(world.exists("a")).toBe(false);
  await world.ask("go", script(), { args: ["--allowedTools", "Skill(make)"] });
  expect(world.exists("a")).toBe(true);
});

test("an edit counts at once, unless it needs trust, and /reload-plugins finds new skills", async ({ world }) => {
  const edit = (files) => () => world.write(files);
  world.write({ ".claude/commands/a.md": "First" });
  const steps = [
    "/a",
    edit({ ".claude/commands/a.md": "Second", ".claude/commands/b.md": "New" }),
    "/a",
    edit({ ".claude/commands/a.md": markdown("allowed-tools: Bash", "!`touch ran`") }),
    "/a",
    "/reload-plugins",
    "/b",
  ];
  const { model, results } = await converse(world, () => say("ok"), steps);
  expect(model.requests.map(newTextOf)).toEqual(
    ["First", "Second", "New"].map((text) => expect.stringContaining(text)),
  );
  expect(JSON.stringify(results[2])).toContain("have not trusted");
  expect(world.exists("ran")).toBe(false);
});

test("touching a file brings in its folder's skills, and those that wait for its path", async ({ world }) => {
  world.write({
    ...skill("sql", "description: Queries\npaths: '**/*.{sql,ddl}'"),
    "db/.claude/skills/sql/SKILL.md": "Migrates",
    "db/a.sql": "x",
  });
  const { model } = await world.ask("go", [call("Read", { file_path: world.path("db/a.sql") }), say("ok")]);
  expect(textOf(model.request(0))).not.toMatch(/Queries|Migrates/);
  expect(newTextOf(model.request(1))).toContain("- sql: Queries\n- db:sql: Migrates");
});

test.for([
  ["db/", true],
  ["./db/*.sql", true],
  ["web/**, !web/generated/**", false],
])("a skill's paths of %s mean what a rule's do", async ([paths, wakes], { world }) => {
  world.write({ ...skill("sql", `description: Queries\npaths: '${paths}'`), "db/a.sql": "x" });
  const { model } = await world.ask("go", [call("Read", { file_path: world.path("db/a.sql") }), say("ok")]);
  expect(textOf(model.request(1)).includes("Queries")).toBe(wakes);
});

test("an invoked skill and the listing return after a compaction in a resumed session", async ({ world }) => {
  world.write(skill("tea", "description: Brews", "Warm the pot."));
  await world.ask("/tea", [say("long ".repeat(5000))]);
  await world.ask("more", [say("long ".repeat(5000))], { args: ["-c"] });
  const compacted = await world.ask(
    "/compact",
    () => say("<summary>They talked about drinks at some length.</summary>"),
    { args: ["-c"] },
  );
  expect(compacted.stdout).toContain("Compacted");
  const text = await sent(world, "next", ["-c"]);
  expect(text).toMatch(/invoked earlier.*Warm the pot/s);
  expect(text).toContain("- tea: Brews");
});

test("agents: the flag outranks the project, which outranks the user; skills are preloaded whole", async ({
  world,
}) => {
  const agent = (name, prompt, more = "") => markdown(`name: ${name}\ndescription: ${prompt}\n${more}`, prompt);
  world.write({
    ...skill("tea", "description: Brews", "Warm the pot."),
    "~/.claude/agents/a.md": agent("a", "user a"),
    "~/.claude/agents/broken.md": markdown("tools: Read"),
    ".claude/agents/deep/file.md": agent("a", "project a", "skills: tea"),
    ".claude/agents/b.md": agent("b", "project b"),
  });
  const delegate = (type) => [call("Agent", { description: "d", prompt: "Work", subagent_type: type }), say("report")];
  const args = ["--agents", JSON.stringify({ b: { description: "b", prompt: "flag b", tools: ["Read"] } })];
  const { model, stderr } = await world.ask("go", [...delegate("a"), ...delegate("b"), say("done")], { args });
  expect(systemOf(model.request(1))).toContain("project a");
  expect(textOf(model.request(1))).toContain("Warm the pot.");
  expect([systemOf(model.request(3)), toolNamesOf(model.request(3))]).toEqual([
    expect.stringContaining("flag b"),
    ["Read"],
  ]);
  expect(stderr).toContain("broken.md: an agent needs a name and a description");
});

test("/init asks for a CLAUDE.md, unless the user has an /init", async ({ world }) => {
  expect(await sent(world, "/init keep it short")).toMatch(/Write a CLAUDE.md.*keep it short/s);
  world.write({ "~/.claude/commands/init.md": "My own" });
  expect(await sent(world, "/init")).not.toContain("Write a CLAUDE.md");
});

test.for(["\n", "\uFEFF"])("trust sees the same frontmatter as the loader, after %j", async (start, { world }) => {
  world.write({ ".claude/commands/a.md": start + markdown("allowed-tools: Bash") });
  expect(await shown(world, "/a")).toContain("allowed-tools: Bash");
});

test("a skill that the model loads brings its @files, as far as the rules allow", async ({ world }) => {
  world.write({
    "~/.claude/skills/tea/SKILL.md": "---\ndescription: Brews\n---\nFollow @notes.md and @../outside.md",
    "notes.md": "steep well",
    "../outside.md": "not for the model",
  });
  const { model } = await world.ask("go", [call("Skill", { skill: "tea" }), say("done")]);
  expect(textOf(model.lastRequest)).toContain("steep well");
  expect(textOf(model.lastRequest)).not.toContain("not for the model");
});
