import { expect, test } from "vitest";
import { version } from "../../package.json";
import { ROOT } from "../../scripts/build/paths.ts";
import { lacks } from "../support/programs.ts";
import { bash, printed } from "./scratch-shell.ts";

const VERSION_LINE = `${version} (rein)\n`;

test.each(["--version", "-v"])("%s prints the version and writes no file", async (flag) => {
  expect(await bash(`"$REIN" ${flag} && ls -A ~`)).toEqual(printed(VERSION_LINE));
});

test("it needs no library but glibc", async () => {
  const { stdout } = await bash(`ldd "$REIN" | awk '{ print $1 }'`);
  const libraries = stdout.trim().split("\n");
  expect(libraries).toContain("libc.so.6");
  expect(libraries.filter((name) => !/^(lib(c|m|dl|pthread)\.|linux-vdso|\/lib64\/ld-linux)/.test(name))).toEqual([]);
});

const RUN_A_COPY = `env -i HOME=$HOME /bin/bash --norc -c '
  ./rein --help; for name in rg bfs ugrep; do (exec -a $name ./rein --version); done'`;

test("a copy in an empty folder works", async () => {
  const { stdout } = await bash(`cp "$REIN" rein; ${RUN_A_COPY}`);
  expect(stdout).toMatch(/Usage: rein.*ripgrep \d.*bfs \d.*ugrep \d/s);
});

test.skipIf(lacks("tracing"))("a copy opens nothing in the checkout", async () => {
  const { stdout } = await bash(`cp "$REIN" rein; strace -f -e trace=%file -o trace ${RUN_A_COPY} >&2; cat trace`);
  expect(stdout).toContain('execve("./rein"');
  expect(stdout).not.toContain(`"${ROOT}/`);
});

test("a project's .env and bunfig.toml have no effect", async () => {
  const script = `
    echo "REIN_HOME=$PWD/from-dotenv" >.env; echo 'preload = ["./preload.js"]' >bunfig.toml
    echo 'console.log("preloaded")' >preload.js
    "$REIN" --version; rg -V >/dev/null; ls -A ~; ls`;
  expect(await bash(script)).toEqual(printed(`${VERSION_LINE}.rein\nbunfig.toml\npreload.js\n`));
});

test.each(["BUN_BE_BUN=1", "BUN_OPTIONS=--preload=./preload.js", "NODE_OPTIONS=--require=./preload.js"])(
  "%s has no effect on it, and reaches child processes",
  async (assignment) => {
    const [name, ...value] = assignment.split("=");
    const script = `
    echo 'console.log("preloaded")' >preload.js; export ${assignment}
    "$REIN" --version; bfs . -maxdepth 0 -exec printenv ${name} ';'; ls`;
    expect(await bash(script)).toEqual(printed(`${VERSION_LINE}${value.join("=")}\npreload.js\n`));
  },
);
