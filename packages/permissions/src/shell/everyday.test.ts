// Commands here are judged, never run. A question in bypass mode is a denial in print mode, so each one costs a round.
import { expect, test } from "vitest";
import { lacks } from "../../../../test/support/programs.ts";
import { scratchPolicy } from "../../test/scratch-policy.ts";

const FILES = {
  ".env": "K=1\n",
  ".gitignore": ".env\n",
  "a.txt": "a\n",
  "src/b.ts": "b\n",
  "odd/x .env y.ts": "",
  "linked/l.js": "-> ../.env",
};

async function repository(setup) {
  const scratch = await scratchPolicy({ files: FILES, ...setup });
  scratch.git("init", "-b", "main");
  scratch.git("add", "a.txt", "src");
  scratch.git("commit", "-m", "one");
  return scratch;
}

const all = (commands: string[], behavior: string) => Object.fromEntries(commands.map((one) => [one, behavior]));

test.skipIf(lacks("git")).for([
  [
    "allow",
    [
      "F=src/b.ts; cat $F",
      "git add -A && git diff --cached && git commit -F - <<< 'Load .env' && git commit -F a.txt",
      `node -e "console.log(process.env.A, 'no .env here')"`,
      'cd src && f=b.ts && sed -n 1,5p "$f"',
      "LOG=/tmp/x.log; npm test > $LOG 2>&1; tail $LOG",
      'D=$(mktemp -d); echo hi > $D/x; cat $D/x; rm -rf "$D"',
      'OUT=build; rm -rf "$OUT"/*',
      'cd "$(git rev-parse --show-toplevel)" && cat a.txt',
      'git commit -m "Use the HOME folder" && cat src/*.ts',
      "git diff $(git merge-base HEAD main)",
      "git log --oneline $(git merge-base HEAD main)..HEAD",
      "find src -name '*.ts' 2>/dev/null | xargs grep -n b",
      "find . -type f -name '*.txt' -exec grep -l a {} +",
      "find src -type f -exec cat {} \\;",
      "grep -rl b src | xargs sed -i s/b/c/",
      "rg -l b src | xargs -I{} head {}",
    ],
  ],
  [
    "deny",
    [
      "F=.env; cat $F",
      "git commit -aF .env",
      "git tag --file=.env v1",
      "git add -f .; git diff --cached",
      "sed '1r .env' a.txt",
      `python3 -c "print(open('.env').read())"`,
      `node <<'EOF'\nconsole.log(fs.readFileSync(".env"))\nEOF`,
      "F=.e; cat ${F}nv",
      'cd src; cat "$(git rev-parse --show-toplevel)/.env"',
      "find . -name .env | xargs cat",
      "find linked -name '*.js' -exec cat {} +",
    ],
  ],
  [
    "ask",
    [
      "F=a.txt; F=.env; cat $F",
      "F=a.txt; read F; cat $F",
      "false && F=a.txt; cat $F",
      "F=a.txt; f() { cat $F; }; F=.env f",
      "read HOME; cat ~/a.txt",
      'D=$(mktemp -d); rm -rf "$D"/*',
      "find odd -name '*.ts' | xargs cat",
      "find src -printf '.env\\n' | xargs cat",
      "find . -name '*.txt' -o -type f | xargs cat",
      "find . -name '*.txt' -exec true \\; -o -exec cat {} +",
      "find src | sed s/.*/.env/ | xargs cat",
      "find src | xargs -a list cat",
      "find src | xargs -I{} cat {}nv",
      "rg -rl b src | xargs cat",
      "git diff $(git rev-parse --no-index a.txt /dev/null)",
    ],
  ],
] as const)("bypass mode with Read(.env) denied gives %s", async ([behavior, commands]) => {
  const { bash } = await repository({ mode: "bypassPermissions", deny: ["Read(.env)", "Edit(package-lock.json)"] });
  expect(await bash([...commands])).toEqual(all([...commands], behavior));
});

test.skipIf(lacks("git"))("ordinary allow rules cover ordinary lines", async () => {
  const allow = ["Bash(npm test:*)", "Bash(git add:*)", "Bash(git commit:*)", "Bash(git push:*)"];
  const { bash } = await repository({ allow, deny: ["Read(.env)"] });
  const commands = [
    "git status -sb && git diff && git log --oneline -10",
    "DEBUG=1 npm test 2>&1 | tail",
    "cd src && ls",
    "git add -A && git commit -m \"$(cat <<'EOF'\nLoad .env from HOME\nEOF\n)\" && git status",
    "git push origin $(git branch --show-current)",
    'f=src/b.ts; head "$f"',
  ];
  expect(await bash(commands)).toEqual(all(commands, "allow"));
});

test.skipIf(lacks("git"))("git is asked about where the repository points it at another folder", async () => {
  const { bash, git, home } = await repository({});
  git("config", "core.worktree", home);
  expect(await bash(["git diff"])).toEqual({ "git diff": "ask" });
});

test("a deny holds under a tool's name in lower case, and one that names no tool is reported", async () => {
  const { bash, policy } = await scratchPolicy({ allow: ["Bash"], deny: ["bash(touch *)", ".env", "mcp__*", "Cron"] });
  expect(await bash(["touch z"])).toEqual({ "touch z": "deny" });
  expect(policy.book.shared.warnings).toEqual([expect.stringContaining("Write Read(.env) for a file")]);
});
