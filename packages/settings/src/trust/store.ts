import { join, relative } from "node:path";
import * as z from "zod";
import { readJsonFile, updateJsonFile } from "../json.ts";
import type { Site } from "../layers.ts";
import { isInside } from "../paths.ts";
import type { GatedItem } from "./items.ts";

const VERSION = 1;

function sha256(text: string): string {
  return Bun.CryptoHasher.hash("sha256", text, "hex");
}

export function recordPath(site: Site): string {
  return join(site.paths.reinHome, "trust", `${sha256(site.mainRoot).slice(0, 32)}.json`);
}

/** Names the file from the top of its checkout, so that a repository's worktrees share approvals. */
export function fingerprint(site: Site, item: GatedItem): string {
  const file = relative(isInside(item.file, site.projectRoot) ? site.projectRoot : site.mainRoot, item.file);
  return sha256(JSON.stringify([item.kind, file, item.value, item.pinned]));
}

/** The fingerprints that the user approved in this project, or undefined for a project never seen. */
export function readApprovals(site: Site): Set<string> | undefined {
  const schema = z.object({ version: z.literal(VERSION), approved: z.array(z.string()) });
  const record = readJsonFile(recordPath(site), schema);
  return record && new Set(record.approved);
}

export function saveApprovals(site: Site, items: readonly GatedItem[]): Promise<void> {
  return updateJsonFile(recordPath(site), () => ({
    version: VERSION,
    project: site.mainRoot,
    approved: [...new Set([...(readApprovals(site) ?? []), ...items.map((item) => fingerprint(site, item))])],
  }));
}
