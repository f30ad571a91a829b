import { readFileSync, rmSync, statSync } from "node:fs";
import { expect, forSeeds, lacks, type RecordedRequest, resultsOf, test } from "../support/fixture.ts";
import { bash, play, processesOf } from "./drive.ts";

const TOKEN = `ghp_${"aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xYz123"}`;

test("the directory lasts and variables do not", async ({ world }) => {
  const { texts } = await play(world, [
    "mkdir 'a b' && cd 'a b'; export X=1",
    'pwd; echo "[$X] $CLAUDECODE"',
    "cd /",
    "pwd",
  ]);
  expect(texts[0]).toBe("(no output)");
  expect(texts[1]).toBe(`${world.project}/a b\n[] 1`);
  expect(texts[2]).toContain("outside the working directories");
  expect(texts[3]).toBe(world.project);
});

test("CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR undoes each cd", async ({ world }) => {
  const { texts } = await play(world, ["mkdir a; cd a", "pwd"], {
    env: { CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR: "1" },
  });
  expect(texts[1]).toBe(world.project);
});

test("a failure gives the status, then both streams in order", async ({ world }) => {
  const { results } = await play(world, ["echo a; echo b >/dev/stderr; echo c >/dev/stdout; exit 7", "kill -9 $$"]);
  expect(results[0]).toMatchObject({ isError: true, text: "Exit code 7\na\nb\nc" });
  expect(results[1]).toMatchObject({ isError: true, text: "Exit code 137" });
});

test.skipIf(lacks("git"))("status 1 is an answer only from the programs that mean it so", async ({ world }) => {
  world.write({ a: "1\n", b: "2\n" });
  const answers = ["grep x a", "cat a | rg x", "cd . && diff a b", "[ -e nothing ]", "git diff --no-index a b"];
  const failures = ["false", "false && grep 1 a", "grep x a; false", "grep x nothing", "echo grep; exit 1"];
  const { results } = await play(world, [...answers, ...failures]);
  expect(results.map(({ isError }) => isError)).toEqual([...answers.map(() => false), ...failures.map(() => true)]);
  expect(results[0]?.text).toBe("Exit code 1: No matches found");
});

test("S1: nothing waits for a person", async ({ world }) => {
  world.initGit({ a: "1" });
  world.write({ a: "2" });
  const env = { EDITOR: "sleep 400", GIT_EDITOR: "sleep 400", PAGER: "sleep 400" };
  const { texts } = await play(world, ["cat", "git commit -a", "git -p log", "echo x >/dev/tty"], { env });
  expect(texts[0]).toBe("(no output)");
  expect(texts[1]).toContain("empty commit message");
  expect(texts[2]).toContain("Start");
  expect(texts[3]).toContain("No such device");
});

test("S2: a background child does not hold the command, lives on, and ends with rein", async ({ world }) => {
  const ticks = "(while sleep 0.02; do echo tick >&2; echo >>ticks; done) & echo up";
  const { texts } = await play(world, [ticks, ": >ticks; until [ $(wc -l <ticks) -gt 3 ]; do sleep 0.02; done"]);
  expect(texts[0]).toMatch(/^up$/m);
  expect(texts[1]).toBe("(no output)");
  await expect.poll(() => processesOf(world)).toEqual([]);
});

test("S3: a timeout kills the whole tree", async ({ world }) => {
  const tree =
    "echo begun; sleep 400 & (setsid sleep 401 &); (trap '' TERM; sleep 402) & timeout 500 sleep 403 & sleep 404";
  const look = async () => {
    await expect.poll(() => processesOf(world).filter((line) => line.includes("sleep 40"))).toEqual([]);
    return bash("true");
  };
  const { results } = await play(world, [bash(tree, { timeout: 1000 }), look]);
  expect(results[0]).toMatchObject({ isError: true, text: expect.stringMatching(/^Timed out after 1000 ms.*\nbegun/) });
  expect(results).toHaveLength(2);
});

test("S4: a directory that disappears gives way to the project root", async ({ world }) => {
  const removeThenAsk = () => {
    rmSync(world.path("scratch"), { recursive: true });
    return bash("pwd");
  };
  world.write({ "clean.sh": "#!/bin/sh\nrmdir ../scratch\n" });
  const enter = "mkdir scratch; cd scratch";
  const { texts } = await play(world, [enter, removeThenAsk, enter, "../clean.sh", "pwd"]);
  const note = `${world.project}/scratch no longer exists, so the working directory is now ${world.project}.`;
  expect(texts[1]).toBe(`${world.project}\n${note}`);
  expect(texts[3]).toBe(note);
  expect(texts[4]).toBe(world.project);
});

test("S5: a flood keeps its two ends and its status, in bounded memory", async ({ world }) => {
  world.settings("user", { limits: { bashSavedOutputMaxBytes: 1_000_000 } });
  const flood = "echo FIRST; yes 0123456789012345678901234567890 | head -c 1000000000; echo LAST; exit 3";
  const { texts } = await play(world, [flood, "grep VmHWM /proc/$PPID/status"]);
  expect(texts[0]).toMatch(/^Exit code 3\nFIRST\n.*Output truncated: it was 1000000011 bytes.*LAST$/s);
  expect(texts[0]?.length).toBeLessThan(11_000);
  expect(Number(/\d+/.exec(texts[1] ?? "")?.[0])).toBeLessThan(200_000);
});

test("long output is saved whole, privately, and masked", async ({ world }) => {
  world.write({ token: `${TOKEN}\n` });
  const { texts } = await play(world, ["seq 20000; head -c 20 token; sleep 0.05; tail -c +21 token; seq 20000"]);
  const path = /Read or search (\S+) for/.exec(texts[0] ?? "")?.[1] ?? "";
  const saved = readFileSync(path, "utf8").split("\n");
  expect(saved).toHaveLength(40_002);
  expect(saved[20_000]).not.toContain(TOKEN.slice(8, 20));
  expect(statSync(path).mode & 0o777).toBe(0o600);
});

test("a command that holds a mask is refused", async ({ world }) => {
  world.write({ token: TOKEN });
  const echoBack = (request: RecordedRequest) => bash(`echo '${resultsOf(request)[0]?.text}' >copy`);
  const { results } = await play(world, ["cat token", echoBack]);
  expect(results[1]).toMatchObject({ isError: true, text: expect.stringContaining("masked secret") });
  expect(world.exists("copy")).toBe(false);
});

test("S8: a command's text reaches the shell unchanged", async ({ world }) => {
  const commands = [
    "{ echo 'x ! y'; } | cat",
    "cat <<'END'\nit's $HOME `x` \\n\nEND",
    "echo a # comment",
    "echo $0 $# $LINENO\necho $LINENO",
    "exec 3>f; echo z >&3; cat f",
    "set -eu; trap 'echo bye' EXIT; echo a",
    `cat <<END | wc -c\n${"x".repeat(100_000)}\nEND`,
  ];
  await forSeeds(25, (random) => commands.push(`cat <<'END' | od -c\n${random.text(30)}\nEND`));
  const { texts } = await play(world, commands);
  const plain = (command: string) => Bun.spawnSync(["bash", "-c", command], { cwd: world.project, env: world.env });
  expect(texts).toEqual(commands.map((command) => plain(command).stdout.toString().trimEnd()));
});

test("S9: the project's .env and bunfig.toml have no effect", async ({ world }) => {
  world.write({
    ".env": "SHADE=teal\n",
    "bunfig.toml": 'preload = ["./p.js"]\n',
    "p.js": "process.env.SHADE = 'teal'",
  });
  expect((await play(world, ["printenv SHADE"])).texts).toEqual(["Exit code 1"]);
});

test("CLAUDE_ENV_FILE is read again for each command", async ({ world }) => {
  const env = { CLAUDE_ENV_FILE: world.path("~/env.sh") };
  const { texts } = await play(world, ['echo "export A=1 PATH=/opt/x:\\$PATH" >~/env.sh', "echo $A $PATH"], { env });
  expect(texts[1]).toMatch(/^1 \/opt\/x:/);
});

test("bad input is explained", async ({ world }) => {
  const { results } = await play(world, ["echo \0", bash("true", { timeout: -1 }), "printf 'a\\xffb'"]);
  expect(results[0]?.text).toContain("NUL");
  expect(results[1]?.text).toContain("timeout");
  expect(results[2]?.text).toBe("a\ufffdb");
});

test("Bash and TaskStop take under 2 KB of a request", async ({ world }) => {
  const { model } = await play(world, []);
  const tools = model.requests[0]?.body.tools?.filter(({ name }) => name === "Bash" || name === "TaskStop");
  expect(tools).toHaveLength(2);
  expect(JSON.stringify(tools).length).toBeLessThan(2000);
});
