import { chmodSync, readdirSync, symlinkSync } from "node:fs";
import { BYPASS, bash, play, processesOf } from "../shell/drive.ts";
import { test as always, expect, lacks, say, textOf, until, type World } from "../support/fixture.ts";
import { settled } from "../terminal/support.ts";

const test = always.skipIf(lacks("sandbox", "socat", "git"));
const args = ["--sandbox"];
const attempt = (command: string) => `(${command}) >/dev/null 2>&1 && echo yes || echo no`;

function serve() {
  const hits: string[] = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch(request) {
      hits.push(request.url);
      return new Response("");
    },
  });
  return { hits, port: server.port, [Symbol.dispose]: () => void server.stop(true) };
}

/** An HTTP request from git. Loopback normally skips the proxy, as it means the sandbox's own. */
const get = (port?: number) => `NO_PROXY= no_proxy= git ls-remote http://127.0.0.1:${port}/repo`;

async function verdicts(world: World, commands: string[], extra: string[] = []) {
  // A script, so that the sandbox is what stops each command and the rules are not.
  world.write({ "attempts.sh": `#!/bin/bash\n${commands.map(attempt).join("\n")}\n` });
  const { texts } = await play(world, ["./attempts.sh"], { args: [...args, ...extra] });
  return Object.fromEntries(commands.map((command, index) => [command, texts[0]?.split("\n")[index]]));
}

async function expectVerdicts(world: World, allowed: string[], blocked: string[], extra: string[] = []) {
  const expected = [...allowed.map((command) => [command, "yes"]), ...blocked.map((command) => [command, "no"])];
  expect(await verdicts(world, [...allowed, ...blocked], extra)).toEqual(Object.fromEntries(expected));
}

test("commands run unasked, with the snapshot, a lasting directory and their own processes", async ({ world }) => {
  world.write({ "~/.bashrc": "greet() { echo hi; }\n" });
  const commands = ["mkdir d; cd d; greet >f", "pwd; rg hi; grep -r hi .", `ls /proc/${process.pid}/cwd`];
  const { texts, model } = await play(world, commands, { args });
  expect(texts[1]).toBe(`${world.project}/d\nf:hi\n./f:hi`);
  expect(texts[2]).toContain("No such file");
  expect(textOf(model.requests[0])).toContain("Bash runs in a sandbox");
  expect(readdirSync(world.project)).toEqual(["d"]);
  expect(readdirSync(world.tmp)).toEqual([]);
});

test("writes stay in the working directories, and away from what would run later", async ({ world }) => {
  world.initGit({
    ".envrc": "",
    "~/extra/.keep": "",
    "~/added/.keep": "",
    "~/ruled/.keep": "",
    "locked/a": "",
    "x/a.lock": "",
  });
  world.settings("user", {
    sandbox: { filesystem: { allowWrite: ["~/extra"], denyWrite: [world.path("locked")] } },
    permissions: { allow: ["Edit(~/ruled/**)"], deny: ["Edit(*.lock)"] },
  });
  const write = (path: string) => `f=${path}; mkdir -p "$(dirname "$f")"; echo x | tee "$f"`;
  const allowed = ["new", "$TMPDIR/t", "~/extra/a", "~/added/a", "~/ruled/a"];
  const blocked =
    `~/a ../a locked/a x/a.lock .git/hooks/pre-commit .git/config .claude/settings.json .claude/skills/a/SKILL.md
    .mcp.json .envrc ~/.bashrc ~/.rein/settings.json $(which$IFS'ugrep')`.split(/\s+/);
  await expectVerdicts(
    world,
    allowed.map(write),
    [...blocked.map(write), "mv .git .old"],
    ["--add-dir", world.path("~/added")],
  );
});

test("denied files stay unread by any program", async ({ world }) => {
  world.write({
    "deep/er/.env": "s",
    "diary.txt": "s",
    "~/vault/a": "s",
    "~/vault/open/b": "s",
    "~/.rein/credentials.json": "{}",
    plain: "s",
  });
  symlinkSync("diary.txt", world.path("link"));
  world.settings("user", {
    permissions: { deny: ["Read(.env)", "Read(./diary.txt)"] },
    sandbox: {
      filesystem: { denyRead: ["~/vault"], allowRead: ["~/vault/open"] },
      credentials: { envVars: ["HUSH", "QUIET"].map((name) => ({ name, mode: "deny" })) },
    },
  });
  world.env.HUSH = "s";
  world.write({ "~/.bashrc": "export QUIET=s\n" });
  // A script, which no rule can see into.
  const paths = [
    "plain",
    "~/vault/open/b",
    "deep/er/.env",
    "diary.txt",
    "link",
    "~/vault/a",
    "~/.rein/credentials.json",
  ];
  world.write({
    "peek.sh": `#!/bin/sh\n${paths.map((path) => attempt(`grep . ${path}`)).join("\n")}\necho "[$HUSH$QUIET]"\n`,
  });
  const { texts } = await play(world, ["./peek.sh"], { args });
  expect(texts[0]?.split("\n")).toEqual(["yes", "yes", "no", "no", "no", "no", "no", "[]"]);
});

test("git works, from a subdirectory too, and sees no placeholders", async ({ world }) => {
  world.initGit({ "sub/a": "1", "~/.config/git/ignore": "*.mine\n" });
  const commit =
    "echo 2 >a; touch x.mine; git status --short; git add -A && git commit -qm two && git show --name-only --format= HEAD";
  const { texts } = await play(world, [commit], { args, cwd: "sub" });
  expect(texts).toEqual([" M a\nsub/a"]);
});

test("a command cannot point git at a configuration of its own", async ({ world }) => {
  world.initGit();
  const { texts } = await play(world, ["echo ../elsewhere >.git/commondir; echo 'ref: refs/heads/x' >HEAD"], { args });
  expect(texts[0]).toContain("renamed");
  expect([world.exists(".git/commondir"), world.exists("HEAD")]).toEqual([false, false]);
});

test("without allowed hosts there is no network, and no Unix socket", async ({ world }) => {
  using server = serve();
  const unix = world.path("../test.sock");
  using _listener = Bun.listen({ unix, socket: { data() {} } });
  const reach = [`echo >/dev/tcp/127.0.0.1/${server.port}`, `socat -u /dev/null UNIX-CONNECT:${unix}`];
  await expectVerdicts(world, [], reach);
  world.settings("user", { sandbox: { network: { allowAllUnixSockets: true } } });
  await expectVerdicts(world, reach.slice(1), reach.slice(0, 1));
});

test("only allowed hosts are reached, a deny wins, and a refusal is reported", async ({ world }) => {
  using open = serve();
  using closed = serve();
  using unlisted = serve();
  const allowedDomains = [open, closed].map(({ port }) => `127.0.0.1:${port}`);
  world.settings("user", {
    sandbox: { enabled: true, network: { allowedDomains, deniedDomains: allowedDomains.slice(1) } },
  });
  const { texts } = await play(
    world,
    [open, closed, unlisted].map(({ port }) => get(port)),
    { args: [] },
  );
  expect([open, closed, unlisted].map(({ hits }) => hits.length > 0)).toEqual([true, false, false]);
  expect(texts[1]).toContain("deny list");
  expect(texts[2]).toContain(`127.0.0.1:${unlisted.port} (host is not on the allow list)`);
});

test("WebFetch rules allow a host, unless managed settings lock the list", async ({ world }) => {
  using server = serve();
  world.settings("user", { permissions: { allow: ["WebFetch(domain:127.0.0.1)"] } });
  await expectVerdicts(world, [get(server.port)], []);
  world.settings("managed", { sandbox: { network: { allowManagedDomainsOnly: true } } });
  await expectVerdicts(world, [], [get(server.port)]);
});

test("dangerouslyDisableSandbox does not get out, even in bypass mode", async ({ world }) => {
  const { results } = await play(world, [bash("touch ~/out", { dangerouslyDisableSandbox: true })], {
    args: [...args, ...BYPASS],
  });
  expect(results[0]?.isError).toBe(true);
  expect(world.exists("~/out")).toBe(false);
});

test("an excluded command runs outside only when it stands alone", async ({ world }) => {
  world.settings("user", { sandbox: { excludedCommands: ["touch *"] } });
  const at = (name: string) => world.path(`~/${name}`);
  const commands = [
    `touch ${at("a")} 2>&1`,
    `touch ${at("b")}; true`,
    `touch ${at("c")} $(true)`,
    `touch x >${at("d")}`,
    `A=1 touch ${at("e")}`,
  ];
  await play(world, commands, { args: [...args, ...BYPASS] });
  expect([..."abcde"].filter((name) => world.exists(at(name)))).toEqual(["a"]);
});

test("when the sandbox cannot start, nothing runs and the message says what to install", async ({ world }) => {
  symlinkSync("/bin/bash", `${world.bin}/bash`);
  const missing = await play(world, [": >ran"], { args: [...args, ...BYPASS], env: { PATH: world.bin } });
  expect(missing.texts[0]).toContain("sudo apt install bubblewrap socat");

  world.write({ "../bin/bwrap": "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2; exit 1\n" });
  const broken = await play(world, [": >ran"], { args: [...args, ...BYPASS] });
  expect(broken.texts[0]).toMatch(/cannot start.*No permissions.*user namespaces/s);
  expect(world.exists("ran")).toBe(false);

  world.settings("user", { sandbox: { enabled: true, failIfUnavailable: true } });
  expect(await world.run(["-p", "go"])).toMatchObject({ code: 1, stderr: expect.stringContaining("cannot start") });
});

test("a timeout ends a sandboxed command", async ({ world }) => {
  const { texts } = await play(world, [bash("sleep 400 & sleep 400", { timeout: 500 })], { args });
  expect(texts[0]).toContain("Timed out");
  await expect.poll(() => processesOf(world)).toEqual([]);
});

test("SIGKILL leaves no process and no placeholder", async ({ world }) => {
  world.settings("user", { sandbox: { enabled: true, network: { allowedDomains: ["127.0.0.1:1"] } } });
  await world.serve([bash("touch begun; sleep 400")]);
  const running = world.spawn(["-p", "go"]);
  void running.end();
  await until(() => world.exists("begun"));
  await running.kill("SIGKILL");
  await expect.poll(() => processesOf(world)).toEqual([]);
  await expect.poll(() => readdirSync(world.project)).toEqual(["begun"]);
});

test("/sandbox shows the state and saves a change, unless managed settings require it", async ({ world }) => {
  const sandbox = async (choice = "") => (await world.run(["-p", `/sandbox ${choice}`])).stdout;
  expect(await sandbox()).toContain("is off");
  expect(await sandbox("on")).toContain(`Writable: ${world.project}`);
  expect(await sandbox()).toContain("is on");
  expect(await sandbox("off")).toContain("is off");
  expect(world.readJson(".claude/settings.local.json")).toEqual({ sandbox: { enabled: false } });
  world.settings("managed", { sandbox: { enabled: true } });
  expect(await sandbox("off")).toContain("Managed settings require");
});

test("on the screen, a person can allow a new host, and a command outside the sandbox", async ({ world }) => {
  using server = serve();
  await world.serve([
    bash(get(server.port)),
    bash(get(server.port)),
    bash("touch ~/out", { dangerouslyDisableSandbox: true }),
    say("all done"),
  ]);
  const terminal = world.terminal(["--sandbox", "go"]);
  const approve = async (question: string) => {
    await terminal.waitFor(question);
    await terminal.waitFor(/Enter to (choose|confirm)/);
    expect(world.exists("~/out")).toBe(false);
    terminal.press("Enter");
  };
  await approve(`connect to 127.0.0.1:${server.port}`);
  await approve("Outside the sandbox");
  await terminal.waitFor("all done");
  expect(server.hits.filter((url) => url.includes("info/refs"))).toHaveLength(2);
  expect(world.exists("~/out")).toBe(true);
});

test("a background command's placeholders disturb neither a second rein nor a later commit", async ({ world }) => {
  world.initGit();
  const secondRun = async () => {
    await until(() => world.exists("begun"));
    expect(await world.ask("hello", [say("hi")])).toMatchObject({ code: 0, stderr: "" });
    return bash("git add -A && git status --short");
  };
  const { texts } = await play(world, [bash("touch begun; sleep 400", { run_in_background: true }), secondRun], {
    args,
  });
  expect(texts[1]).toBe("A  begun");
  expect(readdirSync(world.project).sort()).toEqual([".git", "begun"]);
});

test("closing a directory does not hide a denied file from the next command's mounts", async ({ world }) => {
  world.write({ "deep/er/.env": "secret\n", "peek.sh": "#!/bin/sh\nchmod 755 deep; cat deep/er/.env\n" });
  world.settings("user", { permissions: { deny: ["Read(.env)"] } });
  const close = () => {
    chmodSync(world.path("deep"), 0o311);
    return bash("./peek.sh");
  };
  const { texts } = await play(world, [close], { args });
  expect(texts[0]).toContain("cat: deep/er/.env");
  expect(texts[0]).not.toContain("secret");
});

test("the project stays usable inside a home that is denied", async ({ world }) => {
  world.write({ "~/work/a": "1\n", "~/private": "2\n", "~/work/peek.sh": "#!/bin/sh\nrg 1 a >b; cat b ~/private\n" });
  world.settings("user", { sandbox: { filesystem: { denyRead: ["~"] } } });
  const { texts } = await play(world, ["./peek.sh"], { args, cwd: "~/work" });
  expect(texts[0]).toMatch(/^Exit code 1\n1\ncat: .*private: No such file/);
});

test("Ctrl+C in the person's editor leaves the proxy working", async ({ world }) => {
  using server = serve();
  world.settings("user", { sandbox: { enabled: true, network: { allowedDomains: [`127.0.0.1:${server.port}`] } } });
  world.write({ "~/edit": "#!/bin/sh\necho editor here\nread -r line\n" });
  await world.serve([bash(get(server.port)), say("first done"), bash(get(server.port)), say("all done")]);
  const terminal = world.terminal(["go"], { env: { EDITOR: world.path("~/edit") } });
  await settled(terminal, "first done");
  terminal.press("C-g");
  await terminal.waitFor("editor here");
  terminal.press("C-c");
  await terminal.waitFor(/status 130.*Ask anything/s);
  terminal.submit("again");
  await terminal.waitFor("all done");
  expect(server.hits.filter((url) => url.includes("info/refs"))).toHaveLength(2);
});
