import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { lazy } from "@rein/core";
import * as z from "zod";
import { changeStamp, statIfPresent } from "../files.ts";
import { readJsonFile, updateJsonFile } from "../json.ts";
import type { Site } from "../layers.ts";
import { isInside } from "../paths.ts";
import type { GatedItem } from "./items.ts";
import { type Script, scriptsOf } from "./scripts.ts";

const VERSION = 1;
const MAX_SCRIPT_BYTES = 256 * 1024 * 1024;

const digests = new Map<string, { stamp: string | undefined; digest: string }>();

const recordSchema = lazy(() => z.object({ version: z.literal(VERSION), approved: z.array(z.string()) }));

function sha256(content: string | Uint8Array): string {
  return Bun.CryptoHasher.hash("sha256", content, "hex");
}

export function recordPath(site: Site): string {
  return join(site.paths.reinHome, "trust", `${sha256(site.mainRoot).slice(0, 32)}.json`);
}

/** Names a file from the top of its checkout, so that a repository's worktrees share approvals. */
function placeOf({ projectRoot, mainRoot }: Site, path: string): string {
  return relative(isInside(path, projectRoot) ? projectRoot : mainRoot, path);
}

export function fingerprint(site: Site, item: GatedItem): string {
  return sha256(JSON.stringify([item.kind, placeOf(site, item.file), item.value, item.pinned]));
}

/** Hooks are checked each time that they run, so a script is read only when it has changed. */
export function scriptFingerprint(site: Site, { path, stats }: Script): string {
  const stamp = changeStamp(stats);
  let known = digests.get(path);
  if (!known || known.stamp !== stamp) {
    known = { stamp, digest: stats.size > MAX_SCRIPT_BYTES ? `${stamp}` : sha256(readFileSync(path)) };
    digests.set(path, known);
  }
  return sha256(JSON.stringify([placeOf(site, path), known.digest]));
}

/** Differs whenever the approvals may have changed. */
export function approvalsStamp(site: Site): string | undefined {
  return changeStamp(statIfPresent(recordPath(site)));
}

/** The fingerprints that the user approved in this project, or undefined for a project never seen. */
export function readApprovals(site: Site): Set<string> | undefined {
  const record = readJsonFile(recordPath(site), recordSchema());
  return record && new Set(record.approved);
}

/** Leaves an empty record, so that Claude Code's trust is not taken over again. */
export function revokeApprovals(site: Site): Promise<void> {
  return updateJsonFile(recordPath(site), () => ({ version: VERSION, project: site.mainRoot, approved: [] }));
}

export function saveApprovals(site: Site, items: readonly GatedItem[]): Promise<void> {
  const added = items.flatMap((item) => [
    fingerprint(site, item),
    ...scriptsOf(site, item).map((script) => scriptFingerprint(site, script)),
  ]);
  return updateJsonFile(recordPath(site), () => ({
    version: VERSION,
    project: site.mainRoot,
    approved: [...new Set([...(readApprovals(site) ?? []), ...added])],
  }));
}
