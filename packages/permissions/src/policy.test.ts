import { join } from "node:path";
import { expect, test } from "vitest";
import { type Setup, scratchPolicy } from "../test/scratch-policy.ts";
import { matchesPhrase } from "./rule.ts";

test.for([
  ["make lint", "make lint", "make lint -j2"],
  ["go *", "go", "gofmt"],
  ["go:*", "go vet ./...", "gofmt"],
  ["go*", "gofmt", "cargo"],
  ["cargo * --release", "cargo build -q --release", "cargo --release"],
  ["* -h *", "tar -h x", "tar -h"],
  ["go:* vet", "go:x vet", "go vet"],
])("the pattern %s matches %s, and not %s", ([pattern, yes, no]) => {
  expect([matchesPhrase(pattern, yes), matchesPhrase(pattern, no)]).toEqual([true, false]);
});

const files = {
  "lib/a.c": "",
  "x/lib/a.c": "",
  "../far/f": "",
  out: "-> ../far",
  alias: "-> lib/a.c",
  dangling: "-> ../far/new",
  loop: "-> loop",
};

test.for<[Setup, Record<string, string>]>([
  [
    {},
    {
      "Read(lib/a.c)": "allow",
      "Read(../far/f)": "ask",
      "Read(out/f)": "ask",
      "Edit(lib/a.c)": "ask",
      "Read(loop)": "deny",
      "Agent(Explore)": "allow",
      mcp__s__t: "ask",
      "Read(~/.rein/credentials.json)": "deny",
    },
  ],
  [
    { mode: "acceptEdits" },
    {
      "Write(new/f)": "allow",
      "Write(dangling)": "ask",
      "Edit(.git/config)": "ask",
      "Edit(x/.Bashrc)": "ask",
      "Edit(.claude/worktrees/w/f)": "allow",
      "Edit(.claude/worktrees/w/.claude/settings.json)": "ask",
    },
  ],
  [
    { mode: "plan", allow: ["Edit"] },
    { "Edit(lib/a.c)": "deny", "Read(lib/a.c)": "allow" },
  ],
  [
    { mode: "bypassPermissions", ask: ["Edit(*.c)"], deny: ["Task(Explore)"] },
    { "Edit(.git/config)": "allow", "Edit(lib/a.c)": "ask", "Agent(Explore)": "deny", AskUserQuestion: "ask" },
  ],
  [{ allow: ["Edit"] }, { "Write(../far/f)": "allow", "Edit(.mcp.json)": "ask", "Edit(~/.rein/settings.json)": "ask" }],
  [
    { allow: ["Edit(lib/**)", "Edit(out/**)"] },
    { "Write(lib/a.c)": "allow", "Edit(x/lib/a.c)": "ask", "Edit(out/f)": "ask", "Edit(alias)": "ask" },
  ],
  [
    { allow: ["Edit(*.c)", "Read(~/notes/**)", "Edit(./Q3 (draft)/**)"] },
    {
      "Edit(x/lib/a.c)": "allow",
      "Read(~/notes/n)": "allow",
      "Edit(~/notes/n)": "ask",
      "Edit(Q3 (draft)/f)": "allow",
      "Edit(../far/z.c)": "ask",
    },
  ],
  [
    { deny: ["Read(lib/**)"], allow: ["Read(lib/a.c)", "Edit"] },
    {
      "Read(lib/a.c)": "deny",
      "Read(x/lib/a.c)": "deny",
      "Read(alias)": "deny",
      "Grep(lib)": "deny",
      "Write(lib/new)": "deny",
      "Read(x/lib.c)": "allow",
    },
  ],
  [
    { deny: ["Read(/lib/**)", "Read(out/f)"] },
    { "Read(lib/.hidden)": "deny", "Read(x/lib/a.c)": "allow", "Read(../far/f)": "deny" },
  ],
  [
    { deny: ["Read(*.{pem,key})", "Read(!demo.pem)", "Grep(app/[id]/k)", "Write(gen/)"], mode: "acceptEdits" },
    {
      "Read(x/a.pem)": "deny",
      "Read(.a.key)": "deny",
      "Read(demo.pem)": "allow",
      "Read(x/demo.pem)": "allow",
      "Read(app/[id]/k)": "deny",
      "Edit(x/gen/f)": "deny",
    },
  ],
  [
    { allow: ["WebFetch(domain:*.acme.test)", "WebFetch(domain:docs.*)"], deny: ["WebFetch(domain:bad.acme.test)"] },
    {
      "WebFetch(https://a.b.acme.test/x)": "allow",
      "WebFetch(acme.test)": "ask",
      "WebFetch(https://BAD.acme.test./)": "deny",
      "WebFetch(docs.test)": "allow",
      "WebFetch(docs.evil.test)": "ask",
      "WebFetch(https://a.acme.test@evil.test)": "ask",
    },
  ],
  [
    { allow: ["mcp__a", "mcp__b__list_*", "mcp__c__get", "mcp__*", "*"], deny: ["mcp__a__drop*"] },
    {
      mcp__a__x: "allow",
      mcp__ab__x: "ask",
      mcp__b__list_x: "allow",
      mcp__b__x: "ask",
      mcp__c__get__all: "ask",
      mcp__a__drop: "deny",
    },
  ],
  [{ deny: ["Skill(deploy)"] }, { "Skill(kit:deploy now)": "deny", "Skill(deployer)": "allow" }],
])("%j", async ([setup, expected]) => {
  const { verdict } = await scratchPolicy({ files, ...setup });
  const got = await Promise.all(Object.keys(expected).map(async (call) => [call, (await verdict(call)).behavior]));
  expect(Object.fromEntries(got)).toEqual(expected);
});

test("a hook's allow yields to rules, protected paths and critical paths", async () => {
  const { policy, session, root } = await scratchPolicy({ ask: ["Bash(make *)"], deny: ["Agent(model:opus)"] });
  const judged = async (name, access, input = {}) =>
    (await policy.decide({ name, access, input }, session, "allow")).behavior;
  expect(await judged("Bash", { kind: "shell", command: "touch z" })).toBe("allow");
  expect(await judged("Bash", { kind: "shell", command: "make" })).toBe("ask");
  expect(await judged("Bash", { kind: "shell", command: "rmdir /" })).toBe("ask");
  expect(await judged("Edit", { kind: "edit", path: join(root, ".git/config") })).toBe("ask");
  expect(await judged("Agent", { kind: "internal" }, { model: "opus" })).toBe("deny");
});

test("only a person can let a command leave the sandbox, even in bypass mode", async () => {
  const { policy, session, verdict } = await scratchPolicy({ sandbox: true, ask: ["Bash"], deny: ["Read(.env)"] });
  expect((await verdict("Bash(cat $FILE)")).behavior).toBe("allow");
  expect((await verdict("Bash(make)")).behavior).toBe("allow");
  session.mode = "bypassPermissions";
  const access = { kind: "shell", command: "make", unsandboxed: true } as const;
  expect(await policy.decide({ name: "Bash", input: {}, access }, session, "allow")).toMatchObject({
    behavior: "ask",
    needsPerson: true,
  });
});

test("a grant lasts until it is withdrawn", async () => {
  const { policy, session, verdict } = await scratchPolicy();
  const withdraw = policy.grant(["Bash(make *)"], session);
  expect((await verdict("Bash(make)")).behavior).toBe("allow");
  withdraw();
  expect((await verdict("Bash(make)")).behavior).toBe("ask");
});

test("a deny that cannot be read stops the run", async () => {
  await expect(scratchPolicy({ deny: ["Bash(rm *"] })).rejects.toThrow(/"Bash\(rm \*" from --settings cannot be read/);
});
