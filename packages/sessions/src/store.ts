import type { Transcript } from "@rein/core";
import type { Config } from "@rein/settings";

interface TranscriptOptions {
  sessionId?: string;
  persist: boolean;
  agentId?: string;
}

export function createTranscript(_config: Config, _options: TranscriptOptions): Transcript {
  throw new Error("No store is built in.");
}
export function openTranscript(_config: Config, _path: string): { transcript: Transcript; warnings: string[] } {
  throw new Error("No store is built in.");
}
export function forkTranscript(_config: Config, _source: Transcript | string, _options: TranscriptOptions): Transcript {
  throw new Error("No store is built in.");
}
export function findSession(_config: Config, _idOrName: string): string | undefined {
  throw new Error("No store is built in.");
}
export function latestSession(_config: Config, _options: { interactiveOnly: boolean }): string | undefined {
  throw new Error("No store is built in.");
}
