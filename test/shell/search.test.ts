import { chmodSync, symlinkSync } from "node:fs";
import { beforeEach } from "vitest";
import { describe, expect, lacks, Random, systemProgram, test, type World } from "../support/fixture.ts";
import { play } from "./drive.ts";

const WORDS = [
  "plum",
  "pear tree",
  "a_b",
  "x=1",
  "Plum",
  "plumé",
  "absent",
  "pl",
  "p.um",
  "^plum",
  "plum$",
  "a-b",
  "it's",
];
const NAMES = ["a.ts", "b.TS", ".hidden", "sp ace", "é.md", "-odd", "plum", "c.log", "README"];
const DIRECTORIES = ["", "src/", "src/deep/", ".git/", "node_modules/p/", "odd/"];
const ODD_FILES = {
  "odd/nul": "plum\0\nplum\n",
  "odd/latin": "caf\xe9 plum\nplum\n",
  "odd/bom": "\xef\xbb\xbfplum\n",
  "odd/utf16": "\xff\xfep\0l\0u\0m\0\n\0",
  "odd/utf16-appended": "\xff\xfea\0\n\0plum a_b\n",
  "odd/[id].ts": "x=1\n",
  "odd/new\nline": "a-b\n",
};

function plant(world: World, random: Random) {
  const line = () =>
    random.array(0, 3, () => random.pick(WORDS.filter((word) => word !== "absent"))).join(random.pick([" ", ""]));
  for (const directory of DIRECTORIES) {
    for (const name of NAMES)
      world.write({ [`t/${directory}${name}`]: random.array(0, 3, line).join(random.pick(["\n", "\r\n"])) });
  }
  for (const [name, text] of Object.entries(ODD_FILES)) world.write({ [`t/${name}`]: Buffer.from(text, "latin1") });
  world.write({ "t/.gitignore": "node_modules\n*.log\n", "t/odd/locked": "plum\n" });
  chmodSync(world.path("t/odd/locked"), 0);
  symlinkSync("src", world.path("t/link"));
  symlinkSync("nowhere", world.path("t/odd/dangling"));
}

const quote = (word: string) => `'${word.replaceAll("'", "'\\''")}'`;

function grepLine(random: Random) {
  const usual = "-n -l -h -H -o -q -s -a -w -x -I -E -F --exclude-dir=node_modules --color=auto".split(" ");
  const unusual = "-i -v -c -L -R -A1 -m1 --include=*.ts --exclude-dir=.git --bad".split(" ");
  const flags = random.array(0, 3, () => random.pick(random.chance(0.85) ? usual : unusual));
  const places = random.array(0, 2, () =>
    random.pick([".", "src", "src/", "./src/deep", "link", "odd", "node_modules", "a.ts", "nothing"]),
  );
  return `grep ${[random.pick(["-r", "-rn"]), ...flags, random.pick(WORDS), ...places].map(quote).join(" ")}`;
}

function findLine(random: Random) {
  const tests = [
    ...["*.ts", ".*", "plum", "*", "?.md", "src/a.ts"].flatMap((glob) => [
      ["-name", glob],
      ["-iname", glob],
    ]),
    ...["f", "d", "l", "z"].map((type) => ["-type", type]),
    ...["0", "1", "2"].flatMap((depth) => [
      ["-maxdepth", depth],
      ["-mindepth", depth],
    ]),
    ...["./src", "*/deep/*", "src/"].map((glob) => ["-path", glob]),
    ...["-o", "-o", "-a", "!", "-not", "(", ")", "-prune", "-print", "-empty", "src"].map((word) => [word]),
    ["(", "-name", "*.ts", "-o", "-type", "d", ")"],
    ["-path", "./node_modules", "-prune", "-o", "-type", "f", "-print"],
  ];
  const places = random.array(0, 2, () =>
    random.pick([".", "src", "src/", "link", "link/", "./-odd", "nothing", "../t"]),
  );
  return `find ${[...places, ...random.array(0, 4, () => random.pick(tests)).flat()].map(quote).join(" ")}`;
}

describe.for(["bash", "zsh"])("%s", (shell) => {
  beforeEach(({ skip }) => skip(lacks(shell)));
  const env = { SHELL: systemProgram(shell) };

  test.for([
    ["grep", grepLine, "cat"],
    // bfs lists a directory before it enters those inside.
    ["find", findLine, "sort"],
  ] as const)("%s gives the system program's lines and status", async ([, generate, order], { world }) => {
    const random = new Random(shell.length);
    plant(world, random);
    const lines = Array.from({ length: Number(process.env.SEARCH_CASES ?? 100) }, () => generate(random));
    const script = (prefix: string) =>
      lines
        .map((line) => `printf '%s\\n' ${quote(line)}; { ${prefix}${line} 2>&1; echo "status $?"; } | ${order}`)
        .join("\n");
    await play(world, [`cd t; { ${script("")}; } >../ours; { ${script("command ")}; } >../system`], { env });
    expect(world.read("ours")).toBe(world.read("system"));
    expect(world.read("ours").match(/status 0/g)?.length).toBeGreaterThan(lines.length / 5);
  });

  test("plain searches do use ugrep and bfs", async ({ world }) => {
    world.write({ "d/a": "plum\n" });
    const { texts } = await play(world, ["set -x; grep -rn plum d", "set -x; find d -name '*' -type f"], { env });
    expect(texts[0]).toMatch(/\/ugrep -r.*--include=a\b/s);
    expect(texts[1]).toContain("/bfs -S");
  });
});

test("S7: ignored files and odd names are searched", async ({ world }) => {
  world.initGit({ ".gitignore": "out\n", "out/x": "plum\n", "-odd/y": "" });
  const { texts } = await play(world, ["grep -r plum .", "find ./-odd"]);
  expect(texts).toEqual(["./out/x:plum", "./-odd\n./-odd/y"]);
});

test("rg, bfs and ugrep are on the PATH", async ({ world }) => {
  const { texts } = await play(world, ["sh -c 'rg --version; bfs --version; ugrep --version'"]);
  expect(texts[0]).toMatch(/^ripgrep .*^bfs .*^ugrep /ms);
});
