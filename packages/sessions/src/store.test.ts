import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Entry, type Transcript, textBlock, textOf } from "@rein/core";
import { type Config, loadConfig } from "@rein/settings";
import { afterEach, beforeEach, expect, test } from "vitest";
import { createTranscript, forkTranscript, latestSession, listSessions, openTranscript } from "./store.ts";

let config: Config;

beforeEach(async () => {
  const home = mkdtempSync(join(tmpdir(), "rein-store-"));
  config = await loadConfig({ cwd: home, env: { HOME: home, TMPDIR: home, REIN_MANAGED_DIR: home } });
});
afterEach(() => rmSync(config.cwd, { recursive: true }));

const say = (transcript: Transcript, text: string) =>
  transcript.append({ type: "user", message: { role: "user", content: [textBlock(text)] } });
const keep = (transcript: Transcript, key: string, value: unknown) => transcript.append({ type: "state", key, value });
const compact = (transcript: Transcript) =>
  transcript.append({ type: "compaction", trigger: "manual", preTokens: 0, summary: "notes", content: [] });
const said = (entries: readonly Entry[]) =>
  entries.flatMap((entry) => (entry.type === "user" ? textOf(entry.message.content) : []));

function reopen(transcript: Transcript) {
  transcript.close();
  return openTranscript(config, transcript.path ?? "");
}

test.for([true, false])(
  "a rewind crosses a compaction, and takes back the todos but not the title (persist: %s)",
  (persist) => {
    const transcript = createTranscript(config, { persist });
    say(transcript, "one");
    keep(transcript, "todos", "early");
    const two = say(transcript, "two");
    keep(transcript, "todos", "late");
    keep(transcript, "title", "named");
    compact(transcript);
    say(transcript, "three");
    transcript.rewind(two.uuid);

    const current = persist ? reopen(transcript).transcript : transcript;
    expect(said(current.live)).toEqual(["one"]);
    expect([current.state("todos"), current.state("title")]).toEqual(["early", "named"]);
    expect(() => current.rewind(two.uuid)).toThrow("has no message");
  },
);

test("opening reads nothing from before the latest compaction, yet keeps the prefix and the state", () => {
  const transcript = createTranscript(config, { persist: true });
  transcript.append({ type: "prefix", system: "Be good.", tools: [] });
  keep(transcript, "todos", [1]);
  say(transcript, "old");
  compact(transcript);
  const long = "漢😀".repeat(100_000);
  say(transcript, long);
  const path = transcript.path ?? "";
  // Reading this line would throw.
  writeFileSync(path, `{"format":99}\n${readFileSync(path, "utf8")}`);

  const opened = reopen(transcript).transcript;
  expect([said(opened.live), opened.prefix?.system, opened.state("todos")]).toEqual([[long], "Be good.", [1]]);

  const subagent = reopen(
    forkTranscript(config, opened, { persist: true, sessionId: opened.sessionId, agentId: "a" }),
  ).transcript;
  expect([said(subagent.history()), subagent.prefix?.system, subagent.state("todos")]).toEqual([
    [long],
    "Be good.",
    [1],
  ]);
});

test("a rewind whose target is damaged hides nothing", () => {
  const transcript = createTranscript(config, { persist: true });
  say(transcript, "one");
  transcript.rewind(say(transcript, "two").uuid);
  say(transcript, "three");
  const path = transcript.path ?? "";
  writeFileSync(path, readFileSync(path, "utf8").replace('"two"', "damaged"));

  expect(said(reopen(transcript).transcript.live)).toEqual(["one", "three"]);
});

test("lists give each title and first prompt, with or without the cached label", () => {
  keep(createTranscript(config, { persist: true }), "title", "never used");
  const transcript = createTranscript(config, { persist: true });
  keep(transcript, "entrypoint", "print");
  say(transcript, "first\nprompt");
  say(transcript, "second");
  keep(transcript, "title", "named");
  const expected = [expect.objectContaining({ id: transcript.sessionId, title: "named", firstPrompt: "first prompt" })];

  expect(listSessions(config, { allProjects: true })).toEqual(expected);
  rmSync(transcript.directory, { recursive: true });
  expect(listSessions(config, { allProjects: false })).toEqual(expected);
  expect(latestSession(config, { interactiveOnly: false })).toBe(transcript.path);
  expect(latestSession(config, { interactiveOnly: true })).toBeUndefined();
});

test("in a fork, a rewind to before an undo brings the compaction back", () => {
  const source = createTranscript(config, { persist: true });
  say(source, "one");
  const { uuid: compactionUuid } = compact(source);
  say(source, "two");
  const three = say(source, "three");
  source.append({ type: "undo", compactionUuid });

  const fork = forkTranscript(config, source, { persist: true });
  expect(said(fork.live)).toEqual(["one", "two", "three"]);
  fork.rewind(three.uuid);
  expect([fork.live[0]?.type, said(fork.live)]).toEqual(["compaction", ["two"]]);
});
