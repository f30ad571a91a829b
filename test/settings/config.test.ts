import { chmodSync, lstatSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { limitTable, loadConfig, updateSettings } from "../../packages/settings/src/index.ts";
import { call, expect, REPOSITORY, say, test } from "../support/fixture.ts";

const load = (world, options = {}) => loadConfig({ cwd: world.project, env: world.env, ...options });
const allow = (rule) => (settings) => {
  settings.permissions = { ...settings.permissions, allow: [...(settings.permissions?.allow ?? []), rule] };
};

/** Runs `code` in a process of its own, with the settings package in scope. */
function inProcess(world, code) {
  const script = `import * as settings from ${JSON.stringify(`${REPOSITORY}packages/settings/src/index.ts`)}; ${code}`;
  return Bun.spawn([process.execPath, "-e", script], { cwd: world.project, env: world.env });
}

test("the highest layer wins a scalar, lists unite and objects merge", async ({ world }) => {
  world.settings("user", { model: "a", language: "a", env: { A: "1", B: "1" }, permissions: { deny: ["A"] } });
  world.settings("rein", { model: "b", language: "b", fallbackModel: ["x"] });
  world.settings("project", { model: "c", env: { B: 2 }, permissions: { deny: ["B", "A"] }, future: { key: 1 } });
  world.settings("local", { model: "d", fallbackModel: ["y"], theme: "dark" });
  world.settings("managed", { theme: "light" });
  world.write({ "../managed/managed-settings.d/10-more.json": { verbose: true } });
  const config = await load(world, { trust: true, flagSettings: '{"model":"e","theme":"auto"}' });
  expect(config.settings).toEqual({
    model: "e",
    language: "b",
    theme: "light",
    verbose: true,
    fallbackModel: ["y"],
    env: { A: "1", B: "2" },
    permissions: { deny: ["A", "B"] },
    future: { key: 1 },
  });
  expect(config.env).toMatchObject({ A: "1", B: "2", HOME: world.home });
});

test("keys for administrators count nowhere else", async ({ world }) => {
  world.settings("user", { limitsUrl: "http://127.0.0.1/", allowManagedHooksOnly: true });
  expect((await load(world)).settings).toEqual({});
});

test("a BOM, CRLF or an empty file reads like a clean one", async ({ world }) => {
  world.settings("user", '\uFEFF{\r\n"language": "日本語"\r\n}\r\n');
  world.settings("rein", "\n");
  expect((await load(world)).settings).toEqual({ language: "日本語" });
});

test.for([
  ['{\n  "model": "a",\n}', /settings\.json, line 3: not valid JSON/],
  ['{\n  // note\n  "model": "a"\n}', /settings\.json, line 2: not valid JSON/],
  ['{\n  "permissions": {\n    "deny": "Bash"\n  }\n}', /settings\.json, line 3: "permissions\.deny"/],
  ['{ "limits": { "readMaxBytes": -1 } }', /"limits\.readMaxBytes" in .*settings\.json must be a whole number/],
  ["[".repeat(100_000), /settings\.json is nested more than 200 levels deep/],
])("broken settings stop the run and name the place (%#)", async ([text, message], { world }) => {
  world.settings("user", text);
  const { code, stderr } = await world.run(["-p", "hello"]);
  expect(code).not.toBe(0);
  expect(stderr).toMatch(message);
  expect(stderr).not.toContain("    at ");
});

test("G1: twelve processes each save a rule at once", async ({ world }) => {
  const rules = Array.from({ length: 12 }, (_, index) => `Bash(task${index})`);
  const save = (rule) => `const config = await settings.loadConfig({ cwd: process.cwd(), env: process.env });
    await settings.updateSettings(config, "local", (s) => { s.permissions = { allow: [...(s.permissions?.allow ?? []), "${rule}"] }; });`;
  expect(await Promise.all(rules.map((rule) => inProcess(world, save(rule)).exited))).toEqual(rules.map(() => 0));
  expect((await load(world)).settings.permissions.allow.toSorted()).toEqual(rules.toSorted());
  expect(readdirSync(world.path(".claude"))).toEqual(["settings.local.json"]);
});

test("a killed process leaves no lock behind", async ({ world }) => {
  const holder = inProcess(
    world,
    'await settings.withFileLock(".claude/settings.local.json", () => { console.log("held"); return Bun.sleep(1e6); });',
  );
  await holder.stdout.getReader().read();
  holder.kill("SIGKILL");
  await updateSettings(await load(world), "local", allow("Read"));
  expect(world.readJson(".claude/settings.local.json")).toEqual({ permissions: { allow: ["Read"] } });
});

test("G2: saving keeps the link, the mode, unknown keys and hooks", async ({ world }) => {
  world.write({ "~/shared.json": {}, ".claude/keep": "" });
  symlinkSync(world.path("~/shared.json"), world.path(".claude/settings.local.json"));
  const config = await load(world);
  const later = { future: { nested: [1] }, hooks: { Stop: [{ hooks: [{ type: "command", command: "true" }] }] } };
  world.write({ "~/shared.json": later });
  chmodSync(world.path("~/shared.json"), 0o640);
  await updateSettings(config, "local", allow("Bash(make *)"));
  expect(lstatSync(world.path(".claude/settings.local.json")).isSymbolicLink()).toBe(true);
  expect(statSync(world.path("~/shared.json")).mode & 0o777).toBe(0o640);
  expect(world.readJson("~/shared.json")).toEqual({ ...later, permissions: { allow: ["Bash(make *)"] } });
});

test("G3: a file broken mid-session warns once, keeps its rules and is not overwritten", async ({ world }) => {
  world.settings("local", { permissions: { deny: ["Bash(rm *)"] } });
  const config = await load(world);
  world.settings("local", '{ "permissions": ');
  expect(config.refresh().warnings).toEqual([expect.stringContaining("settings.local.json, line 1")]);
  expect(config.refresh()).toEqual({ changed: [], warnings: [] });
  expect(config.settings.permissions.deny).toEqual(["Bash(rm *)"]);
  await expect(updateSettings(config, "local", allow("Read"))).rejects.toThrow("not valid JSON");
  expect(world.read(".claude/settings.local.json")).toBe('{ "permissions": ');

  world.settings("local", { permissions: { deny: ["Edit"] } });
  expect(config.refresh().changed).toEqual([{ source: "local", path: world.path(".claude/settings.local.json") }]);
  expect(config.settings.permissions.deny).toEqual(["Edit"]);
});

test("G3: a running agent names the broken file and still denies", async ({ world }) => {
  world.settings("user", { permissions: { deny: ["Bash(touch *)"] } });
  const breakIt = () => {
    world.settings("user", "{ oops");
    return call("Glob", { pattern: "*" });
  };
  const script = [breakIt, call("Bash", { command: "touch z" }), say("done")];
  const { stderr, model } = await world.ask("go", script, { args: ["--allowedTools", "Bash"] });
  expect(stderr).toContain(`${world.path("~/.claude/settings.json")}, line 1`);
  expect([model.results()[1].isError, world.exists("z")]).toEqual([true, false]);
});

test("saved settings stay out of git and out of Claude Code's folder", async ({ world }) => {
  world.initGit();
  const config = await load(world);
  await updateSettings(config, "local", allow("Read"));
  await updateSettings(config, "user", allow("Grep"));
  expect(world.git("status", "--porcelain")).toBe("");
  expect(readdirSync(world.home)).toEqual([".rein"]);
  expect(statSync(world.path("~/.rein")).mode & 0o777).toBe(0o700);
  expect(config.settings.permissions.allow).toEqual(["Grep", "Read"]);
});

test("a save never lands in the user's own settings, from the home directory or through a project's link", async ({
  world,
}) => {
  world.settings("user", {});
  const atHome = await load(world, { cwd: world.home });
  await updateSettings(atHome, "local", allow("Read"));
  expect(atHome.settings.permissions.allow).toEqual(["Read"]);
  await expect(updateSettings(atHome, "project", allow("Read"))).rejects.toThrow("your own");

  world.write({ ".claude/keep": "" });
  symlinkSync(world.path("~/.rein/settings.json"), world.path(".claude/settings.local.json"));
  await expect(updateSettings(await load(world), "local", allow("Read"))).rejects.toThrow("your own");
  expect([readdirSync(world.path("~/.claude")), world.readJson("~/.claude/settings.json")]).toEqual([
    ["settings.json"],
    {},
  ]);
});

test("--settings takes a pipe", async ({ world }) => {
  const wrap = ["bash", "-c", `"$@" --settings <(echo '{"limits":{"readMaxBytes":7}}')`, "bash"];
  expect((await world.run(["limits", "readMaxBytes"], { wrap })).stdout).toMatch(/^readMaxBytes +7 +--settings$/m);
});

test("no area's limit is hidden by another's of the same name", async () => {
  const folder = `${REPOSITORY}packages/settings/src/limits`;
  const modules = await Promise.all(readdirSync(folder).map((name) => import(`${folder}/${name}`)));
  const groups = modules
    .flatMap(Object.entries)
    .filter(([name, value]) => name.endsWith("Limits") && typeof value === "object");
  expect(groups.flatMap(([, group]) => Object.keys(group)).toSorted()).toEqual(Object.keys(limitTable).toSorted());
});
