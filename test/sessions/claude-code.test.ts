import { expect, say, test, textOf } from "../support/fixture.ts";

const ID = "11111111-2222-4333-8444-555555555555";
const PATH = `~/.claude/projects/-srv-app/${ID}.jsonl`;

const line = (uuid: string, parentUuid: string | null, type: string, content: unknown, extra = {}, id?: string) => ({
  type,
  uuid,
  parentUuid,
  sessionId: ID,
  timestamp: "2027-01-02T09:00:00.000Z",
  message: { id, role: type, content },
  ...extra,
});
const use = (id: string) => [{ type: "tool_use", id, name: "Read", input: { file_path: `/srv/app/${id}` } }];
const result = (id: string, content: unknown) => [{ type: "tool_result", tool_use_id: id, content }];
const jsonl = (lines: object[]) => lines.map((entry) => `${JSON.stringify(entry)}\n`).join("");

const CONVERSATION = [
  { type: "file-history-snapshot", messageId: "u1" },
  line("u1", null, "user", "read both files"),
  line("a1", "u1", "assistant", [{ type: "thinking", thinking: "hm", signature: "theirs" }], {}, "msg_1"),
  line("a2", "a1", "assistant", use("one"), {}, "msg_1"),
  line("a3", "a2", "assistant", use("two"), {}, "msg_1"),
  line("r1", "a2", "user", result("one", "first text")),
  line("r2", "a3", "user", result("two", [{ type: "text", text: "second text" }, { type: "tool_reference" }])),
  line("s1", null, "user", "a subagent's task", { isSidechain: true }),
  line("a4", "r2", "assistant", [{ type: "text", text: "both read" }], {}, "msg_2"),
  line("u2", "a4", "user", "abandoned branch"),
  line("u3", "a4", "user", "kept branch"),
  line("a5", "missing", "assistant", [{ type: "text", text: "last answer" }], {}, "msg_3"),
];

test.for(["id", "path"])("--resume opens a Claude Code transcript by %s, as a copy", async (by, { world }) => {
  world.write({ [PATH]: jsonl(CONVERSATION) });
  const model = await world.serve([say("one"), say("two")], { signed: true });

  const { stderr } = await world.run(["-p", "--resume", by === "id" ? ID : world.path(PATH), "go on"]);
  await world.run(["-p", "-c", "and on"]);

  expect(stderr).toContain("copy");
  expect(textOf(model.lastRequest)).toMatch(
    /read both files.*first text.*second text.*both read.*kept branch.*last answer.*go on.*and on/s,
  );
  expect(model.lastRequest.raw).not.toMatch(/abandoned branch|subagent's task|theirs/);
  expect(world.read(PATH)).toBe(jsonl(CONVERSATION));
});

test("a compacted Claude Code conversation goes on from its summary", async ({ world }) => {
  const boundary = {
    type: "system",
    subtype: "compact_boundary",
    uuid: "b",
    parentUuid: null,
    logicalParentUuid: "a5",
  };
  world.write({
    [PATH]: jsonl([...CONVERSATION, boundary, line("c", "b", "user", "their notes", { isCompactSummary: true })]),
  });

  const { model } = await world.ask("go on", [say("done")], { args: ["--resume", ID] });
  expect(textOf(model.lastRequest)).toContain("their notes");
  expect(textOf(model.lastRequest)).not.toContain("first text");
});

test("a file that is no transcript is refused untouched", async ({ world }) => {
  world.write({ "data.jsonl": '{"a":1}\n' });

  const { stderr, code } = await world.ask("go on", [], { args: ["--resume", "data.jsonl"] });
  expect([code, stderr]).toEqual([1, expect.stringContaining("holds no conversation")]);
  expect(world.read("data.jsonl")).toBe('{"a":1}\n');
});
