import { type Transcript, UserError } from "@rein/core";
import { createTranscript, findSession, forkTranscript, latestSession, openTranscript } from "@rein/sessions/store";
import type { Config } from "@rein/settings";
import type { SessionSource } from "./feature.ts";
import type { AgentOptions } from "./options.ts";

export type SessionChoice = Pick<
  AgentOptions,
  "entrypoint" | "continue" | "resume" | "forkSession" | "sessionId" | "persist"
>;

export interface OpenedTranscript {
  transcript: Transcript;
  source: SessionSource;
  warnings: string[];
}

/** The transcript that the session flags ask for. */
export function openChosenTranscript(config: Config, choice: SessionChoice): OpenedTranscript {
  const { sessionId, persist } = choice;
  const earlier = findEarlier(config, choice);
  if (sessionId && earlier && !choice.forkSession) {
    throw new UserError("--session-id names a new conversation. Add --fork-session to copy the old one under that id.");
  }
  if (sessionId && findSession(config, sessionId)) {
    throw new UserError(`The conversation ${sessionId} already exists. Use --resume ${sessionId} to go on with it.`);
  }
  if (!earlier)
    return { transcript: createTranscript(config, { sessionId, persist }), source: "startup", warnings: [] };
  if (persist && !choice.forkSession) return { ...openTranscript(config, earlier), source: "resume" };
  return { transcript: forkTranscript(config, earlier, { sessionId, persist }), source: "fork", warnings: [] };
}

function findEarlier(config: Config, choice: SessionChoice): string | undefined {
  if (choice.resume) {
    const path = findSession(config, choice.resume);
    if (path) return path;
    throw new UserError(`No conversation has the id or name "${choice.resume}". Run rein --resume to pick one.`);
  }
  if (!choice.continue) return undefined;
  const path = latestSession(config, { interactiveOnly: choice.entrypoint === "terminal" });
  if (path) return path;
  throw new UserError(`There is no conversation to continue in ${config.cwd}. Start one without --continue.`);
}
