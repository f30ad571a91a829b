// Generated lines run in real bash. PATH holds only recording stubs and the wrappers under test.
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { forSeeds, type Random } from "../../../../test/support/random.ts";
import { type Command, readScript } from "./script.ts";

const SEEDS = Number(process.env.REIN_TEST_SEEDS ?? 400);
const STUBS = ["sa", "sb", "sc", "sfail"];
const WRAPPERS = ["env", "timeout", "nice", "nohup", "stdbuf", "xargs", "find", "sh", "bash", "cat"];
/** No piece holds a slash or two dots, so no mutation leads out of the scratch directory. */
const NOISE = [..."'\"\\`$(){};&|#\n ![]*=", "\\\n", "$(", "${", "<<", "))", "\r"];

const SETTINGS = [
  ...["w=one", "w='a b'", "w=*.txt", "w={a,}", "w=", "w=$PWD", "w=a:~", "w+=a", "w=one sb", "w=a; w=b", "(w=a)"],
  ...["sfail && w=a", "sa || w=a", "w=a | sb", "{ w=a & }", "w=a; read w", "w=a; eval w=b", "w=a; unset w"],
  ...["if sfail; then w=a; fi", "if sfail; then w=a; else sb $w; fi", "w=a; : $((w=1))", "c=read; w=a; $c w"],
];

const quote = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;

function word(random: Random, depth: number): string {
  const plain = [
    "a",
    "'b c'",
    '"d"',
    "e\\ f",
    "*.txt",
    "{x,y}z",
    "{1,}",
    "$'\\x41'",
    "-f",
    "''",
    "[f]1.txt",
    "a#b",
    "$v",
    '"$v"',
    "$PWD",
    "$w",
    '"$w"',
  ];
  if (depth === 0 || random.chance(0.7)) return random.pick(plain);
  const inner = line(random, depth - 1);
  return random.pick([
    `$(${inner}\n)`,
    `"x$( ${inner}\n)"`,
    `\`${inner.replace(/[\\`$]/g, "\\$&")}\n\``,
    `\${u:-$( ${inner}\n)}`,
    `"\${u:-'$( ${inner}\n)'}"`,
    `\${PWD#$( ${inner}\n)}`,
    `$((1 + 0$( ${inner}\n)))`,
    `\${u[0$( ${inner}\n)]}`,
    `{a,$( ${inner}\n)}`,
    quote(`$(${inner})`),
  ]);
}

function simple(random: Random, depth: number): string {
  const stub = random.pick(STUBS);
  const name = random.chance(0.7)
    ? stub
    : random.pick([
        `\\${stub}`,
        `"${stub}"`,
        `s'${stub.slice(1)}'`,
        `$'\\x73'${stub.slice(1)}`,
        `{${stub},q}`,
        `s\\\n${stub.slice(1)}`,
        `$(echo ${stub})`,
      ]);
  const wrappers = [
    "env A=1",
    "env -u B",
    "timeout 9",
    "timeout -s INT 9",
    "nice -n 1",
    "nohup",
    "stdbuf -oL",
    "command",
    "xargs",
    "xargs -n 1",
  ];
  const prefix = random.chance(0.1) ? [`A=${word(random, depth)}`] : [];
  return [
    ...prefix,
    ...random.array(0, random.chance(0.3) ? 2 : 0, () => random.pick(wrappers)),
    name,
    ...random.array(0, 2, () => word(random, depth)),
  ].join(" ");
}

function line(random: Random, depth: number): string {
  if (depth === 0) return simple(random, 0);
  const sub = () => line(random, depth - 1);
  const forms = [
    () => simple(random, depth),
    () => simple(random, depth),
    () => `${sub()} ${random.pick(["&&", "||", ";", "|", "|&", "\n", "&"])} ${sub()}`,
    () =>
      `${random.pick(["cd one", "cd two", "cd none", "builtin cd one", "! cd two", "(cd one)", "eval cd one", "pushd one"])} ${random.pick(["&&", "||", ";"])} ${sub()}`,
    () => `( ${sub()} )`,
    () => `{ ${sub()}; } 2>&1`,
    () => `if ${sub()}; then ${sub()}; else ${sub()}; fi`,
    () => `for v in ${word(random, 0)} one; do ${sub()}; done`,
    () => `until ${sub()}; true; do ${sub()}; done`,
    () => `case ${word(random, depth)} in b) ${sub()};; *) ${sub()};; esac`,
    () => `{ f${depth}() { ${sub()}; }; f${depth}; }`,
    () => `[[ ${word(random, depth)} ${random.pick(["==", "-eq", "=~"])} a ]]`,
    () => `{ sa <<${random.pick(["E", "'E'", "-E"])}\n$( ${sub()}\n)\nE\n}`,
    () => `sb <<< ${word(random, depth)}`,
    () => `cat <( ${sub()} )`,
    () => `${random.pick(["sh -c", "bash -ec", "eval", "bash <<<"])} ${quote(sub())}`,
    () => `( trap ${quote(sub())} EXIT )`,
    () => `find . -name f1.txt -exec ${random.pick(STUBS)} {} ';'`,
    () =>
      `{ x='u[$(sc)]'; ${random.pick(["((x))", "let x", ": ${!x}", ": ${PWD:x}", 'test -v "$x"', 'read "$x"', "declare -i y=x"])}; }`,
    () => `{ ${random.pick(SETTINGS)} ${random.pick([";", "&&", "||"])} ${sub()}; sa $w "$w"; }`,
    () => `time ${sub()}`,
    () => `{ ${sub()} # ${random.pick(STUBS)} '\n}`,
  ];
  return random.pick(forms)();
}

function mutate(random: Random, text: string): string {
  const at = random.int(0, text.length);
  return text.slice(0, at) + random.pick(["", ...NOISE]) + text.slice(at + random.int(0, 1));
}

/** Whether the analysis foresaw this run: its program, its directory, and its arguments up to the first unknown one. */
function foresees({ name, directory, args }: Command, [cwd, ...argv]: string[]): boolean {
  const values = args.slice(1).map(({ value }) => value);
  const known = values.includes(undefined) ? values.slice(0, values.indexOf(undefined)) : values;
  const sameArgs =
    known.every((value, i) => value === argv[i + 1] || args[i + 1]?.stream) &&
    (known.length < values.length || values.length === argv.length - 1);
  return name === argv[0] && (directory === undefined || directory === cwd) && sameArgs;
}

test("whatever bash runs was seen, or the line was marked as needing a question", async () => {
  const base = realpathSync(mkdtempSync(join(tmpdir(), "rein-differential-")));
  onTestFinished(() => rmSync(base, { recursive: true, force: true }));
  const [bin, cwd] = [join(base, "bin"), join(base, "work")];
  for (const directory of [bin, join(cwd, "one/two"), join(cwd, "two")]) mkdirSync(directory, { recursive: true });
  for (const file of ["f1.txt", "f2.txt", "one/g.txt"]) writeFileSync(join(cwd, file), "");
  for (const name of WRAPPERS) symlinkSync(Bun.which(name) ?? name, join(bin, name));
  for (const name of STUBS) {
    const record = `r="$(pwd)\x1f${name}"; for a; do r="$r\x1f$a"; done; printf '%s\x1e' "$r" >> "$LOG"`;
    writeFileSync(join(bin, name), `#!/bin/sh\n${record}\nexit ${Number(name === "sfail")}\n`, { mode: 0o755 });
  }

  let checked = 0;
  let count = 0;
  await forSeeds(SEEDS, async (random) => {
    const clean = line(random, random.int(1, 3));
    const text = random.chance(0.4) ? mutate(random, clean) : clean;
    const env = { PATH: bin, HOME: cwd, LOG: join(base, `${count++}.log`) };
    const script = readScript(text, { cwd, env, maxGlobEntries: 1000 });
    if (script.doubts.length > 0) return;

    // Reading the output to its end also waits for background jobs.
    const shell = Bun.spawn([join(bin, "bash"), "--norc", "-c", text], {
      cwd,
      env,
      stdio: ["ignore", "pipe", "ignore"],
      timeout: 5000,
    });
    await Promise.all([new Response(shell.stdout).text(), shell.exited]);
    const runs = existsSync(env.LOG) ? readFileSync(env.LOG, "utf8").split("\x1e").slice(0, -1) : [];
    const unseen = runs
      .map((run) => run.split("\x1f"))
      .filter((run) => !script.commands.some((command) => foresees(command, run)));
    expect.soft(unseen, JSON.stringify(text)).toEqual([]);
    checked += runs.length;
  });
  // Doubting every line would pass the check above.
  expect(checked).toBeGreaterThan(SEEDS / 2);
});
