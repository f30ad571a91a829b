import { basename, dirname, join } from "node:path";
import { type Entry, lazy, type Transcript } from "@rein/core";
import type { Config } from "@rein/settings";
import { type Branch, readBranch } from "./branch.ts";
import { directoryOf, readLabel } from "./label.ts";
import { withLog } from "./log-file.ts";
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

export function createTranscript(config: Config, options: TranscriptOptions): Transcript {
  return newTranscript(config, options);
}

/** Opens a transcript to go on with it. */
export function openTranscript(config: Config, path: string): { transcript: Transcript; warnings: string[] } {
  const isSidechain = basename(dirname(path)) === "subagents";
  const directory = isSidechain ? dirname(dirname(path)) : directoryOf(path);
  const location = { sessionId: basename(directory), cwd: config.cwd, path, directory, isSidechain };
  const transcript = new TranscriptLog(location, isSidechain ? {} : readLabel(path));
  return { transcript, warnings: transcript.load() };
}

/** A new conversation that starts as a copy of `source`, a transcript or its path. */
export function forkTranscript(config: Config, source: Transcript | string, options: TranscriptOptions): Transcript {
  const fork = newTranscript(config, options);
  const entries = typeof source === "string" ? readTranscript(source, "whole").entries : source.history();
  for (const entry of entries) if (!isTitle(entry)) fork.copy(entry);
  const directory = typeof source === "string" ? directoryOf(source) : source.directory;
  fork.append({ type: "state", key: INHERITED_KEY, value: [...fork.inheritedDirectories, directory] });
  return fork;
}

/** A transcript's current branch, without opening it for writing. */
export function readTranscript(path: string, extent: "whole" | "as-sent"): Branch {
  return withLog(path, (log) => readBranch(log, extent));
}

/** A name keeps leading to the conversation that was given it. */
function isTitle(entry: Entry): boolean {
  return entry.type === "state" && entry.key === "title";
}

function newTranscript(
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
