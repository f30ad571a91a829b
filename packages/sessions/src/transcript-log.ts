import { rmSync } from "node:fs";
import { type Entry, type EntryDraft, type EntryStamp, type PrefixDraft, type Transcript, UserError } from "@rein/core";
import { type Branch, readBranch } from "./branch.ts";
import { formatLine, type Line } from "./format.ts";
import { type Label, relabel, writeLabel } from "./label.ts";
import { LogFile } from "./log-file.ts";

export interface Location {
  sessionId: string;
  cwd: string;
  path: string | undefined;
  directory: string;
  isSidechain: boolean;
}

export const INHERITED_KEY = "inheritedDirectories";
/** These describe the conversation as a whole, so a rewind does not take them back. */
const LASTING_KEYS = ["title", "entrypoint", "model", "provider", "usage", INHERITED_KEY];

export class TranscriptLog implements Transcript {
  readonly sessionId: string;
  readonly path: string | undefined;
  readonly directory: string;
  live: Entry[] = [];
  prefix: PrefixDraft | undefined;

  private values = new Map<string, unknown>();
  private readonly announcements = new Map<string, string>();
  private log: LogFile | undefined;
  private started = false;
  private unwritten = "";

  constructor(
    private readonly location: Location,
    private label: Label = {},
  ) {
    this.sessionId = location.sessionId;
    this.path = location.path;
    this.directory = location.directory;
  }

  get inheritedDirectories(): readonly string[] {
    return (this.state(INHERITED_KEY) as string[] | undefined) ?? [];
  }

  /** Takes up what the file holds, and gives any warnings about it. */
  load(): string[] {
    this.started = true;
    const branch = readBranch(this.file(), "live");
    this.adopt(branch);
    return branch.warnings;
  }

  state(key: string): unknown {
    return this.values.get(key);
  }

  announced(key: string): string | undefined {
    return this.announcements.get(key);
  }

  append<Draft extends EntryDraft>(draft: Draft, uuid?: string): Entry<Draft> {
    const entry = { ...draft, ...this.stamp(uuid) };
    this.write(entry);
    return entry;
  }

  /** Adds an entry of another transcript, under its own id and time. */
  copy(entry: Entry): void {
    this.write({ ...entry, parentUuid: this.stamp(entry.uuid).parentUuid });
  }

  history(extent: "whole" | "as-sent" = "whole"): Entry[] {
    return this.started ? readBranch(this.file(), extent).entries : [...this.live];
  }

  /** `live`, led by entries that restore the prefix and the state from before it. */
  standaloneLive(): Entry[] {
    if (this.live[0]?.type !== "compaction") return this.live;
    const state = Array.from(this.values, ([key, value]): EntryDraft => ({ type: "state", key, value }));
    const drafts = this.prefix ? [this.prefix, ...state] : state;
    return [...drafts.map((draft) => ({ ...draft, ...this.stamp() })), ...this.live];
  }

  rewind(uuid: string): void {
    const matches = (entry: Entry): boolean => entry.uuid === uuid;
    if (!this.live.some(matches) && !this.history().some(matches)) {
      throw new UserError(`This conversation has no message ${uuid}. Pick one that it holds.`);
    }
    const before = this.values;
    this.flush({ type: "rewind", before: uuid, ...this.stamp() });
    this.load();
    for (const key of LASTING_KEYS) {
      const value = before.get(key);
      if (!Bun.deepEquals(value, this.state(key))) this.append({ type: "state", key, value });
    }
  }

  close(): void {
    this.log?.close();
    this.log = undefined;
    if (!this.path && !this.location.isSidechain) rmSync(this.directory, { recursive: true, force: true });
  }

  private stamp(uuid: string = crypto.randomUUID()): EntryStamp {
    return { uuid, parentUuid: this.live.at(-1)?.uuid ?? null, timestamp: new Date().toISOString() };
  }

  private write(entry: Entry): void {
    if (entry.type === "compaction")
      this.flush({ ...entry, snapshot: { prefix: this.prefix, state: Object.fromEntries(this.values) } });
    else if (entry.type === "state" && !this.started) this.unwritten += this.format(entry);
    else this.flush(entry);

    if (entry.type === "undo") this.load();
    else this.take(entry);

    const label = relabel(this.label, entry);
    if (label === this.label) return;
    this.label = label;
    if (this.path && !this.location.isSidechain && label.firstPrompt !== undefined) writeLabel(this.directory, label);
  }

  private flush(line: Line): void {
    this.file().append(this.unwritten + this.format(line));
    this.unwritten = "";
  }

  private format(line: Line): string {
    const { sessionId, cwd, isSidechain } = this.location;
    return formatLine(line, { sessionId, cwd, isSidechain });
  }

  private file(): LogFile {
    this.log ??= this.path
      ? LogFile.forAppending(this.path)
      : LogFile.anonymous(`${this.directory}-${crypto.randomUUID()}`);
    if (!this.started && !this.log.isEmpty) {
      this.close();
      throw new UserError(
        `Another process began the conversation ${this.sessionId} first. Use --resume, or another id.`,
      );
    }
    this.started = true;
    return this.log;
  }

  private adopt({ entries, snapshot }: Branch): void {
    this.live = [];
    this.announcements.clear();
    this.prefix = snapshot?.prefix;
    this.values = new Map(Object.entries(snapshot?.state ?? {}));
    for (const entry of entries) this.take(entry);
  }

  private take(entry: Entry): void {
    if (entry.type === "compaction") {
      this.live = [];
      this.announcements.clear();
    }
    this.live.push(entry);
    if (entry.type === "prefix") this.prefix = { type: "prefix", system: entry.system, tools: entry.tools };
    else if (entry.type === "state") this.values.set(entry.key, entry.value);
    else if (entry.type === "attachment" && entry.attachment.key) {
      this.announcements.set(entry.attachment.key, entry.attachment.text);
    }
  }
}
