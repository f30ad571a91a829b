import { expect, test } from "vitest";
import { bash } from "./scratch-shell.ts";

test("rein licenses prints the notice of each embedded program and bundled package, whole, into a slow pipe", async () => {
  const { stdout, stderr } = await bash(
    `"$REIN" licenses >whole; "$REIN" licenses | dd bs=1 status=none | cmp - whole >&2; cat whole`,
  );
  expect(stderr).toBe("");
  const titles = [...stdout.matchAll(/^={80}\n(\S+).*\n={80}$/gm)].map((match) => match[1]);
  expect(titles).toEqual(
    expect.arrayContaining(["rein", "Bun", "ripgrep", "bfs", "ugrep", "PCRE2,", "glibc,", "commander", "zod"]),
  );
  expect(titles).not.toContain("vitest");
  for (const holder of [
    "JavaScriptCore",
    "Andrew Gallant",
    "Tavian Barnes",
    "van Engelen",
    "University of Cambridge",
  ]) {
    expect(stdout).toContain(holder);
  }
});
