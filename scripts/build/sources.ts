import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { BuildError, run } from "./run.ts";

export interface Source {
  /** Where the archive is in Debian's pool. */
  path: string;
  sha256: string;
}

/** The versions in Debian 13. */
export const SOURCES = {
  bfs: {
    path: "pool/main/b/bfs/bfs_4.0.6.orig.tar.gz",
    sha256: "446a0a1a5bcbf8d026aab2b0f70f3d99c08e5fe18d3c564a8b7d9acde0792112",
  },
  ugrep: {
    path: "pool/main/u/ugrep/ugrep_7.4.2+dfsg.orig.tar.gz",
    sha256: "459d09b165d2bc24c49db6dd8f83229b4ea704f14c333d9aa97fa21d7366ea3a",
  },
  pcre2: {
    path: "pool/main/p/pcre2/pcre2_10.46.orig.tar.gz",
    sha256: "8d28d7f2c3b970c3a4bf3776bcbb5adfc923183ce74bc8df1ebaad8c1985bd07",
  },
} satisfies Record<string, Source>;

/** Mirrors drop a version once it is superseded; this archive keeps it. */
const SNAPSHOT = "https://snapshot.debian.org/archive/debian/20251001T000000Z";
const DOWNLOAD_TIMEOUT_MS = 120_000;

/** DEBIAN_MIRROR alone if it is set, else this machine's Debian mirrors and then the snapshot archive. */
export async function debianMirrors(): Promise<string[]> {
  if (process.env.DEBIAN_MIRROR) return [process.env.DEBIAN_MIRROR];
  if (!Bun.which("apt-get")) return [SNAPSHOT];
  // Without --no-release-info, apt lists nothing until `apt-get update` has run.
  const listed = await run(["apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)"], "/");
  const mirrors = listed.split("\n").filter((uri) => /^https?:.*debian/.test(uri) && !uri.includes("security"));
  return [...new Set(mirrors), SNAPSHOT];
}

function sha256(bytes: Uint8Array): string {
  return Bun.CryptoHasher.hash("sha256", bytes, "hex");
}

async function download(source: Source, mirror: string): Promise<Uint8Array> {
  const url = `${mirror.replace(/\/$/, "")}/${source.path.replaceAll("+", "%2B")}`;
  const response = await fetch(url, { signal: AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS), decompress: false });
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  const bytes = await response.bytes();
  if (sha256(bytes) !== source.sha256) throw new Error("the file does not match its pinned checksum");
  return bytes;
}

/** The path of the verified archive in `directory`, downloaded from the first mirror that has it if need be. */
export async function fetchArchive(source: Source, mirrors: string[], directory: string): Promise<string> {
  const archive = join(directory, basename(source.path));
  if (existsSync(archive) && sha256(readFileSync(archive)) === source.sha256) return archive;
  mkdirSync(directory, { recursive: true });
  const failures: string[] = [];
  for (const mirror of mirrors) {
    try {
      const partial = `${archive}.${process.pid}`;
      writeFileSync(partial, await download(source, mirror));
      renameSync(partial, archive);
      return archive;
    } catch (error) {
      failures.push(`  ${mirror.replace(/\/\/[^/]*@/, "//")}: ${error instanceof Error ? error.message : error}`);
    }
  }
  throw new BuildError(
    [
      `Could not download ${source.path}:`,
      ...failures,
      `Set DEBIAN_MIRROR to a Debian mirror that you can reach, or put the file in ${directory}.`,
    ].join("\n"),
  );
}
