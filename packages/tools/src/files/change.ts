// What Write, Edit and NotebookEdit share: loading a file as text, and saving it in the form that it had.
import { isUtf8 } from "node:buffer";
import { statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type Hunk, type Session, ToolError } from "@rein/core";
import { changeStamp, realPath } from "@rein/settings";
import { hunksBetween } from "./hunks.ts";
import { nameOfBytes, recordSighting, type Sighting, sightingOf } from "./ledger.ts";
import { missingFile, statRegularFile } from "./paths.ts";
import { loadWhole, refuseBinary } from "./read-file.ts";
import { replaceFile } from "./replace-file.ts";
import { offsetsOf, type Replacement, replaceText } from "./replace-text.ts";
import type { FileServices } from "./services.ts";

const BOM = "\ufeff";

export interface Original {
  bytes: Buffer;
  /** Without the byte order mark. */
  text: string;
  bom: boolean;
  /** `latin1` stands for any other encoding: it keeps each byte as it is. */
  encoding: "utf8" | "latin1";
  sighting?: Sighting;
  /** Whether it has changed since the model saw it. */
  stale: boolean;
}

export interface Change {
  path: string;
  original?: Original;
  text: string;
  bytes: Buffer;
  hunks: Hunk[];
  /** How much of the result the model knows. */
  seen: Sighting["seen"];
  /** What the model knows would now mislead it, so the file counts as changed since it was read. */
  needsReading?: boolean;
}

export function loadOriginal(path: string, session: Session, services: FileServices): Original | undefined {
  const stats = statRegularFile(path);
  if (!stats) return undefined;
  const bytes = loadWhole(path, stats, services);
  refuseBinary(bytes.toString("latin1", 0, 512), path);
  const encoding = isUtf8(bytes) ? "utf8" : "latin1";
  const decoded = bytes.toString(encoding);
  const bom = decoded.startsWith(BOM);
  const sighting = sightingOf(session, realPath(path));
  const stale = sighting !== undefined && sighting.content !== nameOfBytes(bytes);
  return { bytes, text: bom ? decoded.slice(1) : decoded, bom, encoding, sighting, stale };
}

export function describeChange(
  path: string,
  original: Original | undefined,
  text: string,
  services: FileServices,
): Change {
  const bytes = Buffer.from(original?.bom && !text.startsWith(BOM) ? BOM + text : text, original?.encoding);
  const knewAll = !original || (original.sighting?.seen === "all" && !original.stale);
  return {
    path,
    original,
    text,
    bytes,
    hunks: hunksBetween(original?.text ?? "", text, services.config.limits),
    seen: knewAll ? "all" : 0,
  };
}

/** Text for a file whose every line ends in CRLF gets those endings too, since Read does not show them. */
export function withEndingsOf(original: string, text: string): string {
  const crlf = original.includes("\r\n") && !/(^|[^\r])\n/.test(original) && !text.includes("\r");
  return crlf ? text.replaceAll("\n", "\r\n") : text;
}

export function planWrite(path: string, content: string, session: Session, services: FileServices): Change {
  const original = loadOriginal(path, session, services);
  if (original?.text) {
    if (!original.sighting) throw new ToolError(`${path} already exists. Read it before you overwrite it.`);
    if (original.stale) throw new ToolError(`${path} has changed since you read it. Read it again first.`);
    if (original.sighting.seen !== "all") {
      throw new ToolError(`You have seen only part of ${path}. Read all of it before you overwrite it, or use Edit.`);
    }
    requireFittingText(path, original, content);
  }
  const text = withEndingsOf(original?.text ?? "", services.secrets.restore(content, original?.text ?? ""));
  return { ...describeChange(path, original, text, services), seen: "all" };
}

export function planEdit(
  path: string,
  edit: Replacement,
  session: Session,
  services: FileServices,
): Change & { count: number } {
  const { secrets } = services;
  if (edit.oldString === edit.newString)
    throw new ToolError("old_string and new_string are the same: nothing would change.");
  const original = loadOriginal(path, session, services);
  if (edit.oldString === "") {
    if (original?.text) throw new ToolError(`old_string is empty, but ${path} is not. Quote the text to replace.`);
    return { ...planWrite(path, edit.newString, session, services), count: 1 };
  }
  if (!original) throw missingFile(path, session);
  requireFittingText(path, original, edit.oldString + edit.newString);

  const oldString = secrets.restore(edit.oldString, original.text);
  const newString = secrets.restore(edit.newString, original.text);
  const masked = secrets.mask(original.text);
  const occurrences = (text: string): number => offsetsOf(text, edit.oldString).length;
  const wholeSecret = secrets.mask(edit.oldString) !== edit.oldString;
  if (masked !== original.text && !wholeSecret && occurrences(original.text) > occurrences(masked)) {
    throw new ToolError(
      "old_string also matches inside a masked secret. Add nearby text, so that the secret stays whole.",
    );
  }
  const { text, count } = replaceText(original.text, { ...edit, oldString, newString });
  return { ...describeChange(path, original, text, services), count };
}

function requireFittingText(path: string, original: Original, text: string): void {
  if (original.encoding === "utf8" || /^\p{ASCII}*$/u.test(text)) return;
  throw new ToolError(
    `${path} is not UTF-8, so only ASCII can be matched or written. Edit around the other characters, or use iconv in Bash.`,
  );
}

/** Call it with no pause after planning, or two subagents could each overwrite the other's edit. */
export function saveChange(change: Change, session: Session, services: FileServices): void {
  const { original, bytes, seen } = change;
  const path = futureRealPath(change.path);
  if (!original?.bytes.equals(bytes)) {
    services.beforeWrite(session, path, original?.bytes, bytes);
    replaceFile(path, bytes);
  }
  const content = change.needsReading ? "" : nameOfBytes(bytes);
  recordSighting(session, path, { content, stamp: changeStamp(statSync(path)), seen });
}

/** The real path that a file has, or will have once it and its folders are made. */
function futureRealPath(path: string): string {
  const real = realPath(path);
  return real !== path || path === "/" ? real : join(futureRealPath(dirname(path)), basename(path));
}
