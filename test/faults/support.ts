import { expect } from "vitest";
import type { LaunchOptions, RunResult } from "../support/index.ts";

export const ALLOW = ["--allowedTools", "Bash,Edit,Write"];

/** 1 GB of writable memory, the runtime's reservations included. */
export const MEMORY_CAP = { wrap: ["bash", "-c", 'ulimit -c 0 -d 1048576; exec "$@"', "-"] };

/** Runs with a 1 MB file system on `directory`, which only that run sees. `first` and `last` are commands around it. */
export function onSmallDisk(directory: string, { first = ":", last = ":" } = {}): LaunchOptions {
  const script = `mkdir -p "$0" && mount -t tmpfs -o size=1m none "$0" && cd "$PWD" || exit 99
    ${first}; "$@"; status=$?; ${last}; exit $status`;
  return { wrap: ["unshare", "--map-root-user", "--mount", "sh", "-c", script, directory] };
}

export const fill = (directory: string) => `cat /dev/zero >${directory}/filler 2>/dev/null`;

export const nested = (depth: number) => "[".repeat(depth) + "]".repeat(depth);

/** The run failed, and all that it printed is one line. */
export function expectOneMessage({ code, stdout, stderr }: RunResult, cause: RegExp): void {
  expect((stdout + stderr).trimEnd().split("\n")).toEqual([expect.stringMatching(cause)]);
  expect(code).toBe(1);
}
