import { describe, expect, test } from "vitest";
import { bash, printed } from "../binary/scratch-shell.ts";
import { lacks } from "../support/programs.ts";

const PROGRAMS = ["rg", "bfs", "ugrep"];

describe.each(PROGRAMS)("%s", (name) => {
  test("is the real program under exec -a and through a symlink", async () => {
    const native = await bash(`exec -a ${name} "$NATIVE/${name}.bin" --version`);
    expect(native.stdout).toMatch(/^(ripgrep|bfs|ugrep) \d/);
    expect(await bash(`exec -a ${name} "$REIN" --version`)).toEqual(native);
    expect(await bash(`${name} --version`)).toEqual(native);
  });

  test("gives the real program's error and status", async () => {
    const native = await bash(`exec -a ${name} "$NATIVE/${name}.bin" --no-such-flag`);
    expect(native.status).not.toBe(0);
    expect(await bash(`${name} --no-such-flag`)).toEqual(native);
  });

  test("runs with a missing home, and does not create it", async () => {
    const script = `HOME=$PWD/gone ${name} --version >/dev/null && env -u HOME ${name} --version >/dev/null && ls -A`;
    expect(await bash(script)).toEqual(printed(""));
  });

  test.skipIf(lacks("sandbox"))("runs where nothing can be written", async () => {
    const script = `bwrap --ro-bind / / --dev /dev ${name} --version >/dev/null && ls -A ~`;
    expect(await bash(script)).toEqual(printed(""));
  });
});

test("--ripgrep is rg", async () => {
  expect(await bash(`printf 'a\\nb\\n' | "$REIN" --ripgrep -v a`)).toEqual(printed("b\n"));
});

test("flags that Bun or rein know go to the program", async () => {
  const script = `printf '%s\\n' --smol --ripgrep x | rg -v -e --smol -e --ripgrep`;
  expect(await bash(script)).toEqual(printed("x\n"));
});

describe.each([
  ["from the cache", ""],
  ["from memory", "unset HOME;"],
])("%s", (_, prelude) => {
  const run = (script) => bash(`${prelude} ${script}`);

  test.each(["rg", "ugrep"])("%s reads stdin, and exits 0, 1 or 2", async (name) => {
    const script = `echo hay | ${name} hay; echo $?; echo hay | ${name} pin; echo $?; ${name} '(' /dev/null 2>&-; echo $?`;
    expect(await run(script)).toEqual(printed("hay\n0\n1\n2\n"));
  });

  // ugrep itself skips named pipes unless told to read them.
  test.each(["rg", "ugrep --devices=read"])("%s reads <(...) and has PCRE2", async (name) => {
    expect(await run(`${name} -oP -f <(echo '(?<=a)b') <(echo ab)`)).toEqual(printed("b\n"));
  });

  test("arguments that are empty or not UTF-8 arrive unchanged", async () => {
    const script = `touch $'caf\\xe9'; bfs . -name $'caf\\xe9' -exec printf '[%s]' '' {} 日本 '' ';' | od -An -tx1 -w99`;
    const expected = Buffer.concat([Buffer.from("[][./caf\xe9]", "latin1"), Buffer.from("[日本][]")]);
    expect((await run(script)).stdout.replace(/\s/g, "")).toBe(expected.toString("hex"));
    expect(await run(`echo a | rg -c ''`)).toEqual(printed("1\n"));
  });

  test("a closed pipe ends bfs quietly with SIGPIPE", async () => {
    const script = `bfs . -printf '%999999p\\n' | head -c1 >/dev/null; echo \${PIPESTATUS[0]}`;
    expect(await run(script)).toEqual(printed("141\n"));
  });

  test.each([
    ["INT", 130],
    ["TERM", 143],
  ])("SIG%s reaches the program, which has our process id", async (signal, status) => {
    const script = `bfs . -exec sh -c 'kill -${signal} $PPID' ';' -exec sleep 30 ';'; echo $?`;
    expect((await run(script)).stdout).toBe(`${status}\n`);
    const [shell, program] = (await run(`echo $$; exec rg -oP '^Pid:\\s+\\K.*' /proc/self/status`)).stdout.split("\n");
    expect(program).toBe(shell);
  });

  test("signal handling, descriptors and the environment are as the real program would have them", async () => {
    const inspect = (rg, bfs) => `
      exec 7</dev/null; export ODD=$'\\xff'
      ${rg} '^Sig(Blk|Ign)' /proc/self/status; ${bfs} /proc/self/fd/ -mindepth 1 -printf '%f\\n' | sort
      ${rg} -zac '(?-u)ODD=\\xff' /proc/self/environ`;
    const native = await run(inspect('"$NATIVE/rg.bin"', '"$NATIVE/bfs.bin"'));
    expect(native).toMatchObject({ status: 0, stdout: expect.stringContaining("7\n") });
    expect(await run(inspect("rg", "bfs"))).toEqual(native);
  });
});

test.skipIf(lacks("sandbox", "tracing"))("bfs looks up owners without loading the machine's modules", async () => {
  const { stdout } = await bash(`
    echo 'passwd: files systemd' >nsswitch.conf
    bwrap --bind / / --dev /dev --ro-bind nsswitch.conf /etc/nsswitch.conf \\
      strace -e trace=openat "$NATIVE/bfs.bin" . -user no-such-user 2>&1`);
  expect(stdout).toContain("/etc/passwd");
  expect(stdout).not.toContain("libnss_");
});

test("a command line of a megabyte arrives whole", async () => {
  const script = `word=$(printf %0100000d 0); bfs . -exec sh -c 'echo "$@" | wc -c' sh ${"$word ".repeat(10)} ';'`;
  expect(await bash(script)).toEqual(printed("1000010\n"));
});
