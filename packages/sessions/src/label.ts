import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Entry, isPrompt, oneLine, textOf } from "@rein/core";
import { ensurePrivateDirectory } from "@rein/settings";
import { readBranch } from "./branch.ts";
import { FORMAT_VERSION, parseJsonLine } from "./format.ts";
import { withLog } from "./log-file.ts";

/** What lists show of a conversation. It is cached beside the transcript, so that listing reads no transcript. */
export interface Label {
  title?: string;
  firstPrompt?: string;
  entrypoint?: string;
}

const LABEL_FILE = "label.json";
const FIRST_PROMPT_CHARS = 200;

export function directoryOf(transcriptPath: string): string {
  return transcriptPath.replace(/\.jsonl$/, "");
}

/** The label once `entry` is added: the same object if that changes nothing. */
export function relabel(label: Label, entry: Entry): Label {
  if (label.firstPrompt === undefined && isPrompt(entry)) {
    return { ...label, firstPrompt: oneLine(entry.typed ?? textOf(entry.message.content), FIRST_PROMPT_CHARS) };
  }
  if (entry.type !== "state" || (entry.key !== "title" && entry.key !== "entrypoint")) return label;
  return label[entry.key] === entry.value ? label : { ...label, [entry.key]: text(entry.value) };
}

export function writeLabel(directory: string, label: Label): void {
  try {
    ensurePrivateDirectory(directory);
    writeFileSync(join(directory, LABEL_FILE), JSON.stringify({ format: FORMAT_VERSION, ...label }), { mode: 0o600 });
  } catch {
    // Only a cache: `readLabel` falls back on the transcript.
  }
}

/** Empty for a transcript that cannot be read, which must not hide the others in a list. */
export function readLabel(transcriptPath: string): Label {
  const cached = unlessFailing(() =>
    parseJsonLine(readFileSync(join(directoryOf(transcriptPath), LABEL_FILE), "utf8")),
  );
  if (cached?.format === FORMAT_VERSION) {
    return { title: text(cached.title), firstPrompt: text(cached.firstPrompt), entrypoint: text(cached.entrypoint) };
  }
  return (
    unlessFailing(() => withLog(transcriptPath, (log) => readBranch(log, "whole").entries.reduce(relabel, {}))) ?? {}
  );
}

function text(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

function unlessFailing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
