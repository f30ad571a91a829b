import { basename, dirname, join } from "node:path";
import { type Entry, lazy, type Transcript } from "@rein/core";
import { type Config, isInside } from "@rein/settings";
import { type Branch, readBranch } from "./branch.ts";
import { parseJsonLine } from "./format.ts";
import { directoryOf, readLabel } from "./label.ts";
import { type LogFile, withLog } from "./log-file.ts";
import { INHERITED_KEY, TranscriptLog } from "./transcript-log.ts";

export { findSession, latestSession, listSessions, removeExpiredSessions, type SessionSummary } from "./catalogue.ts";

export interface TranscriptOptions {
  /** A new one unless given. With `agentId`, the id of the conversation that the subagent belongs to. */
  sessionId?: string;
  persist: boolean;
  agentId?: string;
}

/** Makes the names of temporary directories unguessable, even under a chosen session id. */
const runId = lazy(() => crypto.randomUUID().slice(0, 8));

/** Opens a transcript to go on with it. One from outside rein's own folder is copied, and never written to. */
export function openTranscript(config: Config, path: string): { transcript: Transcript; warnings: string[] } {
  if (!isOwn(config, path)) {
    const transcript = forkTranscript(config, path, { persist: true });
    return { transcript, warnings: [`Going on in a copy of ${path}, with the id ${transcript.sessionId}.`] };
  }
  const isSidechain = basename(dirname(path)) === "subagents";
  const directory = isSidechain ? dirname(dirname(path)) : directoryOf(path);
  const location = { sessionId: basename(directory), cwd: config.cwd, path, directory, isSidechain };
  const transcript = new TranscriptLog(location, isSidechain ? {} : readLabel(path));
  return { transcript, warnings: transcript.load() };
}

/** A new conversation that starts as a copy of `source`: a transcript, or the path of rein's or Claude Code's. */
export function forkTranscript(config: Config, source: Transcript | string, options: TranscriptOptions): Transcript {
  const { entries, directory } =
    typeof source === "string"
      ? readSource(config, source)
      : { entries: entriesOf(source, options), directory: source.directory };
  const fork = createTranscript(config, options);
  for (const entry of entries) if (!isTitle(entry)) fork.copy(entry);
  if (directory) fork.append({ type: "state", key: INHERITED_KEY, value: [...fork.inheritedDirectories, directory] });
  return fork;
}

/** A transcript's current branch, undone compactions included, without opening it for writing. */
export function readTranscript(path: string): Branch {
  return withLog(path, (log) => readBranch(log, "as-sent"));
}

/** Undone compactions are copied too, as a rewind may bring them back. A subagent cannot be rewound. */
function entriesOf(source: Transcript, { agentId }: TranscriptOptions): Entry[] {
  if (!(source instanceof TranscriptLog)) return source.history();
  return agentId ? source.standaloneLive() : source.history("as-sent");
}

function isOwn(config: Config, path: string): boolean {
  return isInside(path, config.paths.reinHome) && withLog(path, writerOf) !== "other";
}

function readSource(config: Config, path: string): { entries: Entry[]; directory?: string } {
  if (isOwn(config, path)) return { entries: readTranscript(path).entries, directory: directoryOf(path) };
  if (withLog(path, writerOf) === "rein") {
    // State names files and directories, which a transcript from elsewhere has no right to.
    return { entries: readTranscript(path).entries.filter(({ type }) => type !== "state") };
  }
  const { importClaudeTranscript } = require("./claude-code.ts") as typeof import("./claude-code.ts");
  const directory = isInside(path, config.paths.claudeDir) ? join(directoryOf(path), "tool-results") : undefined;
  return { entries: withLog(path, importClaudeTranscript), directory };
}

function writerOf(log: LogFile): "rein" | "other" | undefined {
  for (const text of log.linesBackwards()) {
    const line = parseJsonLine(text);
    if (line) return typeof line.format === "number" ? "rein" : "other";
  }
  return undefined;
}

/** A name keeps leading to the conversation that was given it. */
function isTitle(entry: Entry): boolean {
  return entry.type === "state" && entry.key === "title";
}

export function createTranscript(
  config: Config,
  { sessionId = crypto.randomUUID(), persist, agentId }: TranscriptOptions,
): TranscriptLog {
  const directory = persist
    ? join(config.paths.projectState, sessionId)
    : join(config.env.TMPDIR || "/tmp", `rein-${runId()}-${sessionId}`);
  const path = agentId ? join(directory, "subagents", `agent-${agentId}.jsonl`) : `${directory}.jsonl`;
  const isSidechain = agentId !== undefined;
  return new TranscriptLog({ sessionId, cwd: config.cwd, path: persist ? path : undefined, directory, isSidechain });
}
