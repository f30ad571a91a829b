// What the model has seen of each file. It is kept in the transcript, so it follows a resume, a fork and a rewind.
import { perSession, type Session } from "@rein/core";

export interface Sighting {
  /** Names the content that was seen. */
  content: string;
  /** While this is the same, so is the content. */
  stamp: string;
  /** The lines seen without a gap from the first on, or `all`. */
  seen: number | "all";
  /** The latest ranges read from this content, each with the call that returned it. */
  reads?: [range: string, toolUseId: string][];
}

const KEY_PREFIX = "file:";

export function contentName(size: number, checksum: number): string {
  return `${size}:${checksum.toString(36)}`;
}

export function nameOfBytes(bytes: Uint8Array): string {
  return contentName(bytes.length, Bun.hash.crc32(bytes));
}

/** `path` is a real path, here and below, so that a link and its target are one file. */
export function sightingOf(session: Session, path: string): Sighting | undefined {
  return session.transcript.state(KEY_PREFIX + path) as Sighting | undefined;
}

export function recordSighting(session: Session, path: string, sighting: Sighting): void {
  const recent = recentFiles(session);
  session.record({ type: "state", key: KEY_PREFIX + path, value: sighting });
  recent.push(path);
}

/** A path for each sighting, oldest first. Whoever follows it may drop the old ones. */
export const recentFiles = perSession((session): string[] =>
  session.transcript.live.flatMap((entry) =>
    entry.type === "state" && entry.key.startsWith(KEY_PREFIX) ? [entry.key.slice(KEY_PREFIX.length)] : [],
  ),
);
