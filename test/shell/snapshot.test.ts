import { beforeEach } from "vitest";
import { describe, expect, lacks, systemProgram, test } from "../support/fixture.ts";
import { play } from "./drive.ts";

const PROFILE = `
case $- in *i*) ;; *) return ;; esac
echo welcome; echo >>~/starts
WHO='the user'
export FROM_RC=rc GIVEN=rc
_inner() { echo "hello $WHO"; }
greet() { _inner; }
alias ll='echo listing' rm='rm -i' grep='grep --color=auto'
set -o pipefail
PATH=~/tools:$PATH
`;

describe.for([
  ["bash", "~/.bashrc"],
  ["zsh", "~/.zshrc"],
] as const)("%s", ([shell, file]) => {
  beforeEach(({ skip }) => skip(lacks(shell)));
  const env = { SHELL: systemProgram(shell), GIVEN: "caller" };

  test("S6: functions, aliases, options, variables and PATH are the user's, and are read once", async ({ world }) => {
    world.write({ [file]: PROFILE, "~/tools/mine": "#!/bin/sh\necho mine\n", doomed: "", "d/a": "plum\n" });
    const commands = [
      "greet",
      "ll",
      "false | true; echo $?",
      "mine",
      "echo $FROM_RC $GIVEN",
      "rm doomed",
      "grep -r plum d; find d -type f",
    ];
    const { texts } = await play(world, commands, { env });
    expect(texts).toEqual(["hello the user", "listing", "1", "mine", "rc caller", "(no output)", "d/a:plum\nd/a"]);
    expect(world.exists("doomed")).toBe(false);
    expect(world.read("~/starts")).toBe("\n");
  });

  test("functions are there for a shell that waited and for one that did not", async ({ world }) => {
    world.write({ [file]: `${PROFILE}alias hi=greet\n` });
    const { texts } = await play(world, ["sleep 0.2", "hi", "hi", "hi"], { env });
    expect(texts.slice(1)).toEqual(Array(3).fill("hello the user"));
  });

  test("a run without commands never reads the startup file", async ({ world }) => {
    world.write({ [file]: PROFILE });
    await play(world, [], { env });
    expect(world.exists("~/starts")).toBe(false);
  });

  test.for(["sleep 400", "exit"])(
    "a startup file that does `%s` is named, and commands still run",
    async (line, { world }) => {
      world.write({ [file]: `${line}\n` });
      world.settings("user", { limits: { shellSnapshotTimeoutMs: 200 } });
      const { texts, stderr } = await play(world, ["echo ran"], { env });
      expect(texts).toEqual(["ran"]);
      expect(stderr).toContain(world.path(file));
    },
  );
});

test("bash: a function that needs extglob, and one in Latin-1, survive", async ({ world }) => {
  const profile =
    "shopt -s extglob\nf() { case $1 in @(a|b)) echo yes;; esac; }\nshopt -u extglob\ng() { echo \xe9; }\n";
  world.write({ "~/.bashrc": Buffer.from(profile, "latin1") });
  const { texts } = await play(world, ["shopt -s extglob\nf a; g | od -An -tx1"]);
  expect(texts).toEqual(["yes\n e9 0a"]);
});

test.skipIf(lacks("zsh"))(
  "zsh: a glob qualifier cannot run a program, but works in the user's functions",
  async ({ world }) => {
    world.write({ "~/.zshrc": "dirs_only() { echo *(/) }\n", "d/a": "", f: "" });
    const { texts } = await play(world, ["dirs_only", "ls *(e:'touch ran':)"], {
      env: { SHELL: systemProgram("zsh") },
    });
    expect(texts[0]).toBe("d");
    expect(world.exists("ran")).toBe(false);
  },
);

test("an environment that the user activated stays ahead of the startup file's directories", async ({ world }) => {
  world.write({
    "~/.bashrc": "PATH=~/shims:$PATH\n",
    "~/shims/py": "#!/bin/sh\necho shim\n",
    "venv/py": "#!/bin/sh\necho venv\n",
  });
  const PATH = `${world.path("venv")}:${world.path("~/shims")}:${world.env.PATH}`;
  expect((await play(world, ["py"], { env: { PATH } })).texts).toEqual(["venv"]);
});
