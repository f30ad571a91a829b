import { readdirSync, readlinkSync, statSync, symlinkSync } from "node:fs";
import { expect, lacks, say, test } from "../support/fixture.ts";
import { catalogue, commit, hook, markdown, plugin, sent, shop, shown, under } from "./helpers.ts";

const installed = async (world) => (await plugin(world, "list", "--json")).json();
const refused = async (world, ...args) => {
  const { code, stdout, stderr } = await world.run(["plugin", ...args]);
  expect(code, stdout).toBe(1);
  return stdout + stderr;
};

test("install, disable, enable and uninstall, with nothing written under ~/.claude", async ({ world }) => {
  await shop(world, { "kit/commands/brew.md": "Brew $ARGUMENTS" });
  expect((await plugin(world, "list", "--available")).stdout).toMatch(/verify@rein.*kit@shop/s);
  await plugin(world, "install", "kit");
  expect(await sent(world, "/kit:brew tea")).toContain("Brew tea");

  await plugin(world, "disable", "kit");
  expect(await installed(world)).toMatchObject([{ id: "kit@shop", enabled: false, scope: "user" }]);
  expect(await shown(world, "/brew")).toContain("There is no command /brew");
  await plugin(world, "enable", "kit@shop");
  expect(await sent(world, "/brew tea")).toContain("Brew tea");

  await plugin(world, "uninstall", "kit");
  expect(await installed(world)).toEqual([]);
  expect(world.readJson("~/.rein/settings.json").enabledPlugins).toEqual({});
  expect(world.exists("~/.claude")).toBe(false);
});

test("a project's scope stays in that project, and removing the marketplace uninstalls", async ({ world }) => {
  await shop(world, { "kit/commands/brew.md": "Brew" });
  world.write({ "../other/.keep": "" });
  await plugin(world, "install", "kit", "--scope", "project");
  expect(world.readJson(".claude/settings.json")).toEqual({ enabledPlugins: { "kit@shop": true } });
  expect(await sent(world, "/brew")).toContain("Brew");
  expect((await world.run(["plugin", "list", "--json"], { cwd: "../other" })).json()).toEqual([]);
  expect(await refused(world, "disable", "kit", "--scope", "user")).toContain("outranks the user settings");

  expect((await plugin(world, "marketplace", "remove", "shop")).stdout).toContain("Uninstalled: kit@shop");
  expect(await installed(world)).toEqual([]);
  expect(world.exists("../shop/kit/commands/brew.md")).toBe(true);
});

test("L1: an installed hook starts from a home with a space, quoted or not", async ({ world }) => {
  world.env.HOME = world.path("../my home");
  const commands = [
    "${CLAUDE_PLUGIN_ROOT}/run bare",
    '"${CLAUDE_PLUGIN_ROOT}/run" quoted',
    "${CLAUDE_PLUGIN_ROOT:-.}/run default",
  ];
  await shop(world, {
    "kit/run": '#!/bin/sh\ntouch "$CLAUDE_PLUGIN_DATA/$1"\n',
    "kit/hooks/hooks.json": { hooks: { SessionStart: commands.flatMap(hook) } },
    "kit/commands/go.md": markdown(
      "allowed-tools: Bash(${CLAUDE_PLUGIN_ROOT}/say *)",
      "!`${CLAUDE_PLUGIN_ROOT}/say it`",
    ),
    "kit/say": '#!/bin/sh\necho "said $1"\n',
  });
  expect((await plugin(world, "install", "kit")).stdout).toContain("SessionStart hook: ${CLAUDE_PLUGIN_ROOT}/run bare");
  expect(await sent(world, "/go")).toContain("said it");
  expect(readdirSync(world.path("../my home/.rein/plugins/data/kit-shop")).sort()).toEqual([
    "bare",
    "default",
    "quoted",
  ]);
});

test("L2: an update serves changed files under an unchanged version, and keeps the old copy", async ({ world }) => {
  const { url } = commit(world, "repo", {
    ...catalogue([{ name: "kit", source: "./kit", version: "9.0.0" }]),
    "kit/.claude-plugin/plugin.json": { name: "kit", version: "1.0.0" },
    "kit/commands/brew.md": "Old text",
  });
  await plugin(world, "marketplace", "add", url);
  await plugin(world, "install", "kit@shop");
  const [before] = await installed(world);
  expect(before.version).toBe("1.0.0");
  expect((await plugin(world, "update", "kit")).stdout).toContain("up to date");

  commit(world, "repo", { "kit/commands/brew.md": "New text" });
  expect(await sent(world, "/brew")).toContain("Old text");
  await plugin(world, "update", "kit");
  expect(await sent(world, "/brew")).toContain("New text");
  expect(world.read(`${before.installPath}/commands/brew.md`)).toBe("Old text");
  await plugin(world, "uninstall", "kit", "--settings", '{"limits":{"pluginKeepDays":0}}');
  expect(world.exists(before.installPath)).toBe(false);
});

test("git sources: url, url with a path, git-subdir and GitHub, by sha or ref", async ({ world }) => {
  const first = commit(world, "ada/tools.git", { "commands/top.md": "top 1", "kit/commands/sub.md": "sub 1" });
  first.git("tag", "v1");
  const { url, sha } = first;
  commit(world, "ada/tools.git", { "commands/top.md": "top 2", "kit/commands/sub.md": "sub 2" });
  world.write({ "~/.gitconfig": `[url "file://${world.root}/"]\ninsteadOf = https://github.com/\n` });
  const cases = {
    pinned: [{ source: "url", url, sha, ref: "main" }, "top", "top 1"],
    folder: [{ source: "url", url, path: "kit" }, "sub", "sub 2"],
    subdir: [{ source: "git-subdir", url: "ada/tools", path: "kit", sha }, "sub", "sub 1"],
    hub: [{ source: "github", repo: "ada/tools", ref: "v1" }, "top", "top 1"],
  };
  const entries = Object.entries(cases).map(([name, [source]]) => ({ name, source }));
  await shop(world, {}, [...entries, { name: "gone", source: { source: "url", url, sha: "1".repeat(40) } }]);
  for (const [name, [, command, text]] of Object.entries(cases)) {
    await plugin(world, "install", name);
    expect(await sent(world, `/${name}:${command}`)).toContain(text);
  }
  expect(await refused(world, "install", "gone")).toContain(`Cannot fetch ${"1".repeat(40)}`);
  expect((await installed(world)).find(({ id }) => id === "pinned@shop").version).toBe(sha.slice(0, 12));
  expect(readdirSync(world.path("~/.rein/plugins/staging"))).toEqual([]);
});

test.skipIf(lacks("npm"))("an npm source, with its modes and without its scripts", async ({ world }) => {
  const manifest = { name: "kit", version: "1.2.3", scripts: { prepare: `touch ${world.path("ran")}` } };
  world.write(
    under("../package", {
      ...catalogue([{ name: "whole", source: "./" }], { name: "packed" }),
      "package.json": manifest,
      "commands/brew.md": "From npm",
      "bin/pour": "#!/bin/sh\n",
    }),
  );
  const tarball = Bun.spawnSync(["tar", "-czf", "-", "package"], { cwd: world.root }).stdout;
  using server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch({ url }) {
      if (url.endsWith(".tgz")) return new Response(tarball);
      const versions = { "1.2.3": { ...manifest, dist: { tarball: `${server.url}kit.tgz` } } };
      return Response.json({ name: "kit", "dist-tags": { latest: "1.2.3" }, versions });
    },
  });
  world.env.PATH += `:${process.env.PATH}`;
  world.env.npm_config_registry = server.url.href;
  await shop(world, {}, [
    { name: "kit", source: { source: "npm", package: "kit", version: "^1", registry: server.url.href } },
  ]);
  await plugin(world, "install", "kit");
  expect(await sent(world, "/brew")).toContain("From npm");
  expect(statSync(`${(await installed(world))[0].installPath}/bin/pour`).mode & 0o100).toBe(0o100);

  world.settings("user", { extraKnownMarketplaces: { packed: { source: { source: "npm", package: "kit" } } } });
  await plugin(world, "marketplace", "update", "packed");
  await plugin(world, "install", "whole@packed");
  expect(await sent(world, "/whole:brew")).toContain("From npm");
  expect(world.exists("ran")).toBe(false);
});

test("hostPattern allows a host's marketplaces, and refuses others", async ({ world }) => {
  using server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: () => Response.json(catalogue([])[".claude-plugin/marketplace.json"]),
  });
  const address = `${server.url}marketplace.json`;
  const allow = (hostPattern) =>
    world.settings("managed", { strictKnownMarketplaces: [{ source: "hostPattern", hostPattern }] });
  allow("^corp\\.test$");
  expect((await world.run(["plugin", "marketplace", "add", address])).stderr).toContain("does not allow");
  allow("^127\\.0\\.0\\.1$");
  await plugin(world, "marketplace", "add", address);
});

test("installs that run at once all take effect", async ({ world }) => {
  const names = ["a", "b", "c", "d"];
  const files = Object.fromEntries(names.map((name) => [`${name}/commands/${name}.md`, name]));
  await shop(
    world,
    files,
    names.map((name) => ({ name, source: `./${name}` })),
  );
  await Promise.all([...names, "a", "a"].map((name) => plugin(world, "install", name)));
  expect(await installed(world)).toMatchObject(
    names.map((name) => ({ id: `${name}@shop`, enabled: true, errors: [] })),
  );
  expect(Object.keys(world.readJson("~/.rein/settings.json").enabledPlugins)).toHaveLength(4);
});

test("no path, name or link leads out of the marketplace or the plugin's folder", async ({ world }) => {
  world.write({ "../private/commands/key.md": "private" });
  const { url } = commit(world, "repo", { "a.txt": "" });
  await shop(
    world,
    {
      "kit/.claude-plugin/plugin.json": { name: "kit", version: "../../../x", agents: "../shared" },
      "kit/commands/own.md": "own",
      "shared/common.md": "common",
    },
    [
      { name: "kit", source: "./kit" },
      { name: "up", source: "../private" },
      { name: "linked", source: "./linked" },
      { name: "sub", source: { source: "git-subdir", url, path: "../.." } },
      { name: "../name", source: "./kit" },
      { name: "flag", source: { source: "url", url: "--version" } },
    ],
  );
  symlinkSync("../private", world.path("../shop/linked"));
  symlinkSync("../../../private/commands/key.md", world.path("../shop/kit/commands/key.md"));
  symlinkSync("../../shared/common.md", world.path("../shop/kit/commands/common.md"));
  symlinkSync(world.path("../shop/kit/commands/own.md"), world.path("../shop/kit/commands/alias.md"));
  symlinkSync("..", world.path("../shop/kit/loop"));

  for (const name of ["up", "linked", "sub"]) expect(await refused(world, "install", name)).toContain("leads outside");
  expect(await refused(world, "install", "../name")).toContain("cannot be a folder's name");
  expect(await refused(world, "install", "flag")).toContain("not a git address");
  const { stdout } = await plugin(world, "install", "kit");
  expect(stdout).toMatch(/commands\/key.md was left out.*\.\.\/shared is outside the plugin/s);
  const [{ installPath }] = await installed(world);
  expect(installPath).toMatch(/\/\.rein\/plugins\/cache\/shop\/kit\/[^/]+$/);
  expect(readdirSync(`${installPath}/commands`).sort()).toEqual(["alias.md", "common.md", "own.md"]);
  expect(readlinkSync(`${installPath}/commands/alias.md`)).toBe("own.md");
  expect(world.read(`${installPath}/commands/common.md`)).toBe("common");
});

test("a failed update leaves the installed copy working", async ({ world }) => {
  await shop(world, { "kit/commands/brew.md": "Good" });
  await plugin(world, "install", "kit");
  world.write({ "../shop/kit/.claude-plugin/plugin.json": '{\n"name": "kit",\n"skills": 3}' });
  expect(await refused(world, "update", "kit")).toContain('kit/.claude-plugin/plugin.json, line 3: "skills"');
  expect(await sent(world, "/brew")).toContain("Good");
});

test("marketplace forms: the root as the plugin, listed skills, pluginRoot, renames, no plugins", async ({ world }) => {
  const files = {
    "skills/tea/SKILL.md": "Tea",
    "skills/coffee/SKILL.md": "Coffee",
    "all/bare/commands/x.md": "X",
    ".cursor-plugin/marketplace.json": "not ours",
  };
  const entries = [
    { name: "whole", source: "./" },
    { name: "part", source: "./", strict: false, skills: ["./skills/tea"] },
    { name: "bare", source: "bare" },
    { name: "zipped", source: { source: "archive", url: "x" } },
    null,
  ];
  await shop(world, files, entries, { metadata: { pluginRoot: "./all" }, renames: { old: "bare" } });
  for (const name of ["whole", "part", "old"]) await plugin(world, "install", name);
  const names = (await shown(world, "/skills")).match(/^\/\S+/gm);
  expect(names.sort()).toEqual(["/bare:x", "/part:tea", "/whole:coffee", "/whole:tea"]);
  expect(await refused(world, "install", "zipped")).toContain('"archive" source');

  world.write({ "../empty/.claude-plugin/marketplace.json": { name: "empty" }, ...under("../twin", catalogue([])) });
  expect(await refused(world, "marketplace", "add", "../empty")).toContain('"plugins" is wrong');
  expect(await refused(world, "marketplace", "add", "../twin")).toContain("already comes from");
});

test("a marketplace in settings is fetched only on request", async ({ world }) => {
  let requests = 0;
  const { url } = commit(world, "repo", { "commands/brew.md": "Brew" });
  const listing = { name: "web", plugins: [{ name: "kit", source: { source: "url", url } }] };
  using server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: () => Response.json(listing, { status: ++requests && 200 }),
  });
  const source = { source: "url", url: `${server.url}marketplace.json` };
  world.settings("user", {
    extraKnownMarketplaces: { web: { source, autoUpdate: true } },
    enabledPlugins: { "kit@web": true },
  });
  expect((await world.ask("hi", [say("ok")])).stderr).toContain("Run `rein plugin install kit@web`");
  expect(requests).toBe(0);
  await plugin(world, "install", "kit@web");
  expect(await sent(world, "/brew")).toContain("Brew");
});

test("options reach hooks and text, but a sensitive one reaches neither text nor settings", async ({ world }) => {
  const printing = {
    type: "command",
    command: "sh",
    args: ["-c", 'echo "$1 $CLAUDE_PLUGIN_OPTION_TOKEN" > seen', "sh", "${user_config.city}"],
  };
  await shop(world, {
    "kit/.claude-plugin/plugin.json": {
      name: "kit",
      userConfig: { city: { type: "string" }, token: { type: "string", sensitive: true } },
      hooks: { SessionStart: [{ hooks: [printing] }, ...hook("touch ${user_config.city}")] },
    },
    "kit/commands/go.md": "To ${user_config.city} with ${user_config.token}",
  });
  expect(await refused(world, "install", "kit", "--config", "town=x")).toContain("Its options: city, token");
  await plugin(world, "install", "kit", "--config", "city=Oslo", "--config", "token=a=b");
  world.settings("project", { pluginConfigs: { "kit@shop": { options: { city: "Rome" } } } });
  expect(await sent(world, "/go", ["--trust"])).toContain("To Oslo with [sensitive]");
  expect([world.read("seen"), world.exists("Oslo")]).toEqual(["Oslo a=b\n", false]);
  expect(world.read("~/.rein/settings.json")).not.toContain("a=b");
});

test("managed settings lock marketplaces, installed plugins and side-loading", async ({ world }) => {
  await shop(world, { "kit/commands/brew.md": "Brew" });
  await plugin(world, "install", "kit");
  world.settings("managed", { strictKnownMarketplaces: [{ source: "pathPattern", pathPattern: "/shop$" }] });
  expect(await sent(world, "/brew")).toContain("Brew");
  expect(await refused(world, "marketplace", "add", "file:///nowhere.git")).toContain("strictKnownMarketplaces");

  world.settings("managed", {
    blockedMarketplaces: [{ source: "directory", path: world.path("../shop") }],
    disableSideloadFlags: true,
  });
  expect(await refused(world, "install", "kit")).toContain("blockedMarketplaces");
  expect(await shown(world, "/brew")).toContain("There is no command");
  expect(await shown(world, "hi", ["--plugin-dir", "../shop/kit"])).toContain("turned off --plugin-dir");
});

test("validate names each fault, and /plugin does what the command line does", async ({ world }) => {
  await shop(world, {
    "kit/commands/brew.md": "Brew",
    "kit/hooks/hooks.json": { hooks: { Stop: [{ hooks: [{ type: "command" }] }] } },
  });
  expect(await refused(world, "validate", "../shop")).toMatch(/error: .*hooks\.Stop\[0\].*not valid/s);
  expect(await shown(world, "/plugin install git@rein")).toContain("Installed git@rein");
  expect(await shown(world, "/plugin")).toContain("git@rein 1.0.0 (user, enabled)");
  expect(await shown(world, "/plugin frob")).toContain("/plugin validate PATH");
});

test("in a terminal, a plugin that can run code waits for a yes", async ({ world }) => {
  const terminal = world.terminal(["plugin", "install", "verify@rein"]);
  await terminal.waitFor("Install it?");
  await terminal.submit("n");
  await terminal.waitForExit();
  expect(await installed(world)).toEqual([]);
});

test("a lone skill is named after its plugin, and locked dependencies are installed without scripts", async ({
  world,
}) => {
  world.write({ [`${world.bin}/npm`]: '#!/bin/sh\necho "$*" > called\nexit 1\n' });
  await shop(world, { "kit/SKILL.md": "Solo", "kit/package.json": {}, "kit/package-lock.json": {} });
  expect((await plugin(world, "install", "kit")).stdout).toContain("Its dependencies are missing");
  expect(world.read(`${(await installed(world))[0].installPath}/called`)).toMatch(/^ci --ignore-scripts/);
  expect(await sent(world, "/kit:kit")).toContain("Solo");
});

test("sweeping old copies spares what someone else put beside them", async ({ world }) => {
  world.write({ "~/.rein/plugins/marketplaces/mine/kit/notes.md": "mine" });
  await plugin(world, "install", "git@rein", "--settings", '{"limits":{"pluginKeepDays":0}}');
  expect(world.exists("~/.rein/plugins/marketplaces/mine/kit/notes.md")).toBe(true);
});

test("a project's marketplace waits for trust", async ({ world }) => {
  world.write(under("../shop", { ...catalogue([{ name: "kit", source: "./kit" }]), "kit/commands/a.md": "A" }));
  world.settings("project", { extraKnownMarketplaces: { shop: { source: { source: "directory", path: "../shop" } } } });
  expect(await refused(world, "install", "kit@shop")).toContain("run `rein trust`");
  await world.run(["trust"]);
  expect((await plugin(world, "install", "kit@shop")).stdout).toContain("Installed kit@shop");
});

test("uninstalling and removing also clear the entries of a project that is not trusted", async ({ world }) => {
  world.write(under("../shop", { ...catalogue([{ name: "kit", source: "./kit" }]), "kit/commands/brew.md": "Brew" }));
  await plugin(world, "marketplace", "add", "../shop", "--scope", "project");
  await plugin(world, "install", "kit", "--scope", "project");
  await world.run(["trust", "--revoke"]);
  await plugin(world, "marketplace", "remove", "shop");
  expect(world.readJson(".claude/settings.json")).toEqual({ enabledPlugins: {}, extraKnownMarketplaces: {} });
});

test("the local scope's copy outranks the project's, whichever came first", async ({ world }) => {
  await shop(world, { "kit/commands/brew.md": "Brew old" });
  await plugin(world, "install", "kit", "--scope", "project");
  world.write({ "../shop/kit/commands/brew.md": "Brew new" });
  await plugin(world, "install", "kit", "--scope", "local");
  expect(await sent(world, "/brew")).toContain("Brew new");
  await plugin(world, "disable", "kit");
  expect(await installed(world)).toMatchObject([{ scope: "local", enabled: false }]);
});

test("--config without a value is refused, and leaves the saved one", async ({ world }) => {
  await plugin(world, "install", "verify", "--config", "command=make a=b");
  expect(await refused(world, "install", "verify", "--config", "command")).toContain("KEY=VALUE");
  expect(world.readJson("~/.rein/settings.json").pluginConfigs["verify@rein"].options).toEqual({ command: "make a=b" });
});

test("the password in a marketplace's address stays out of the project's settings", async ({ world }) => {
  const listing = { name: "shop", plugins: [] };
  await using server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => Response.json(listing) });
  const address = `127.0.0.1:${server.port}/marketplace.json`;
  await plugin(world, "marketplace", "add", `http://ada:secret@${address}`, "--scope", "project");
  expect(world.readJson(".claude/settings.json").extraKnownMarketplaces.shop.source.url).toBe(`http://${address}`);
  await plugin(world, "marketplace", "update");
});

test("a bare repository's path is a git address, and .claude-plugin stands for its folder", async ({ world }) => {
  const { git } = commit(world, "shop", { ...catalogue([{ name: "kit", source: "./kit" }]), "kit/commands/a.md": "A" });
  git("clone", "--quiet", "--bare", ".", "../shop.git");
  await plugin(world, "marketplace", "add", "../shop.git");
  await plugin(world, "install", "kit");
  expect((await plugin(world, "validate", "../shop/.claude-plugin")).stdout).toContain("is valid");
});

test("in the home directory, removing a marketplace does not take Claude Code's settings for a project's", async ({
  world,
}) => {
  await shop(world, {});
  const settings = {
    extraKnownMarketplaces: { shop: { source: { source: "directory", path: world.path("../shop") } } },
  };
  world.settings("user", settings);
  const { stdout, stderr } = await world.run(["plugin", "marketplace", "remove", "shop"], { cwd: world.home });
  expect([stdout, stderr]).toEqual([expect.stringContaining("still listed in files that rein does not write"), ""]);
  expect(world.readJson("~/.claude/settings.json")).toEqual(settings);
});
