import { join, relative } from "node:path";
import { lazy } from "@rein/core";
import * as z from "zod";
import { statIfPresent } from "../files.ts";
import { readJsonFile, updateJsonFile } from "../json.ts";
import type { Site } from "../layers.ts";
import { isInside } from "../paths.ts";
import { type GatedItem, OUTSIDE_FILE } from "./items.ts";

const VERSION = 1;
const SCRIPT = /\.(sh|bash|zsh|py|rb|pl|[cm]?[jt]s)$/;
const MAX_SCRIPT_BYTES = 256 * 1024 * 1024;

const recordSchema = lazy(() => z.object({ version: z.literal(VERSION), approved: z.array(z.string()) }));

function sha256(text: string): string {
  return Bun.CryptoHasher.hash("sha256", text, "hex");
}

export function recordPath(site: Site): string {
  return join(site.paths.reinHome, "trust", `${sha256(site.mainRoot).slice(0, 32)}.json`);
}

/** Names the file from the top of its checkout, so that a repository's worktrees share approvals. */
export function fingerprint(site: Site, item: GatedItem): string {
  const file = relative(isInside(item.file, site.projectRoot) ? site.projectRoot : site.mainRoot, item.file);
  return sha256(JSON.stringify([item.kind, file, item.value, item.pinned, scripts(site, item)]));
}

/** The scripts under `.claude` that a command names: a change to one changes the hook as much as its command does. */
function scripts(site: Site, item: GatedItem): (string | undefined)[] {
  if (item.kind.startsWith("permissions.") || item.kind === OUTSIDE_FILE) return [];
  const roots = [...new Set([site.cwd, site.projectRoot])];
  return (item.value.match(/\.claude\/[\w./@+-]+/g) ?? []).flatMap((name) =>
    roots.flatMap((root) => {
      const path = join(root, name);
      const stats = statIfPresent(path);
      const isScript = stats?.isFile() && (SCRIPT.test(name) || (stats.mode & 0o100) !== 0);
      return isScript ? [site.texts.read(path, MAX_SCRIPT_BYTES)] : [];
    }),
  );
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
  return updateJsonFile(recordPath(site), () => ({
    version: VERSION,
    project: site.mainRoot,
    approved: [...new Set([...(readApprovals(site) ?? []), ...items.map((item) => fingerprint(site, item))])],
  }));
}
