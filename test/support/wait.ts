import { readFileSync } from "node:fs";

const POLL_MS = 10;
const DEFAULT_TIMEOUT_MS = 20_000;

export interface UntilOptions {
  timeoutMs?: number;
  /** What to add to the error on a timeout, such as the screen. */
  explain?: () => string;
}

/** Polls until `condition` gives something truthy, and returns that. */
export async function until<T>(
  condition: () => T | Promise<T>,
  { timeoutMs = DEFAULT_TIMEOUT_MS, explain = () => String(condition) }: UntilOptions = {},
): Promise<NonNullable<T>> {
  const deadline = performance.now() + timeoutMs;
  while (true) {
    const value = await condition();
    if (value) return value;
    if (performance.now() > deadline) throw new Error(`Waited ${timeoutMs} ms for ${explain()}`);
    await Bun.sleep(POLL_MS);
  }
}

/** A zombie counts as dead: in a container, nothing may ever reap it. */
export function isAlive(pid: number): boolean {
  try {
    return !/\) [ZX] [^)]*$/.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
