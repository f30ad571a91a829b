import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, afterEach, beforeEach, expect, test, vi } from "vitest";
import { debianMirrors, fetchArchive } from "./sources.ts";

const source = { path: "pool/a+b.tar.gz", sha256: Bun.CryptoHasher.hash("sha256", "genuine", "hex") };
const server = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  routes: { "/good/*": new Response("genuine"), "/altered/*": new Response("altered") },
  fetch: () => new Response("", { status: 404 }),
});
const mirrors = (...names) => names.map((name) => `${server.url}${name}`);
let directory: string;

beforeEach(() => {
  directory = mkdtempSync(join(tmpdir(), "rein-sources-"));
});
afterEach(() => {
  rmSync(directory, { recursive: true });
  vi.unstubAllEnvs();
});
afterAll(() => server.stop());

test("takes the first mirror whose file matches the checksum, then needs no mirror", async () => {
  const archive = await fetchArchive(source, mirrors("empty", "altered", "good"), directory);
  expect(readFileSync(archive, "utf8")).toBe("genuine");
  expect(await fetchArchive(source, [], directory)).toBe(archive);
});

test("replaces a damaged download", async () => {
  writeFileSync(join(directory, "a+b.tar.gz"), "genu");
  expect(readFileSync(await fetchArchive(source, mirrors("good"), directory), "utf8")).toBe("genuine");
});

test("says why each mirror failed, and keeps nothing", async () => {
  await expect(fetchArchive(source, mirrors("empty", "altered"), directory)).rejects.toThrow(
    /HTTP 404.*pinned checksum.*Set DEBIAN_MIRROR/s,
  );
  expect(readdirSync(directory)).toEqual([]);
});

test("DEBIAN_MIRROR replaces every other mirror", async () => {
  vi.stubEnv("DEBIAN_MIRROR", `${server.url}good`);
  expect(await debianMirrors()).toEqual(mirrors("good"));
});
