import { readFileSync, type Stats, statSync } from "node:fs";
import { fillTemplate, type Session } from "@rein/core";
import { changeStamp, type Limits } from "@rein/settings";
import changedFiles from "../prompts/changed-files.md" with { type: "text" };
import { nameOfBytes, recentFiles, sightingOf } from "./ledger.ts";

/** Notices when a file differs from what the model saw, at a fixed cost for each round. */
export class FileWatch {
  /** The least recently seen first, each with the stamp at which it last matched, or none once reported. */
  readonly #files = new Map<string, string | undefined>();
  /** Those still to be checked in this pass. */
  #queue: string[] = [];

  constructor(private readonly session: Session) {}

  /** The most recently seen first. */
  recent(limits: Limits): string[] {
    this.catchUp(limits);
    return [...this.#files.keys()].reverse();
  }

  /** Checks the next `count` files in turn, and tells the model of those that have newly changed or gone. */
  reportChanges(count: number, limits: Limits): void {
    this.catchUp(limits);
    if (this.#queue.length === 0 || count >= this.#files.size) this.#queue = [...this.#files.keys()];
    const due = this.#queue.splice(Math.max(0, this.#queue.length - count));
    const changed = due.filter((path) => this.#hasChanged(path, limits));
    if (changed.length === 0) return;
    const text = fillTemplate(changedFiles, { paths: changed.join("\n") });
    this.session.remind({ kind: "changed-files", role: "user", text });
  }

  catchUp(limits: Limits): void {
    for (const path of recentFiles(this.session).splice(0)) {
      this.#files.delete(path);
      this.#files.set(path, sightingOf(this.session, path)?.stamp);
    }
    for (const oldest of this.#files.keys()) {
      if (this.#files.size <= limits.watchedFiles) break;
      this.#files.delete(oldest);
    }
  }

  #hasChanged(path: string, limits: Limits): boolean {
    const stamp = this.#files.get(path);
    if (stamp === undefined) return false;
    const stats = attempt<Stats>(() => statSync(path));
    if (stats && changeStamp(stats) === stamp) return false;
    const sighting = sightingOf(this.session, path);
    const bytes = stats?.isFile() && stats.size <= limits.loadMaxBytes ? attempt(() => readFileSync(path)) : undefined;
    if (stats && bytes && nameOfBytes(bytes) === sighting?.content) {
      this.#files.set(path, changeStamp(stats));
      return false;
    }
    // Once is enough until it is read again: a growing log would be named in every round.
    this.#files.set(path, undefined);
    return sighting !== undefined;
  }
}

function attempt<Value>(action: () => Value): Value | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
