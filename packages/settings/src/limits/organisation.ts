import { join } from "node:path";
import { limitBody, messageOf } from "@rein/core";
import * as z from "zod";
import type { Config } from "../config.ts";
import { statIfPresent, writeAtomic } from "../files.ts";
import { parseJson, readJsonFile } from "../json.ts";
import type { Paths } from "../paths.ts";
import { checkLimit, isLimitName } from "./check.ts";
import { limitTable } from "./index.ts";

const VERSION = 1;
const served = z.object({ limits: z.record(z.string(), z.unknown()) });
const cached = served.extend({ version: z.literal(VERSION) });

function cachePath(paths: Paths, url: string): string {
  return join(paths.cache, `limits-${Bun.hash(url).toString(36)}.json`);
}

/** Drops names that this version lacks, as one URL serves every version in an organisation. */
function checked(limits: Record<string, unknown>, url: string): Record<string, number> {
  return Object.fromEntries(
    Object.keys(limits)
      .filter(isLimitName)
      .map((name) => [name, checkLimit(limitTable[name], limits[name], `"limits.${name}" at ${url}`)]),
  );
}

/** What `url` served last time. Start-up never waits for the network. */
export function cachedLimits(paths: Paths, url: string, warn: (message: string) => void): Record<string, number> {
  try {
    return checked(readJsonFile(cachePath(paths, url), cached)?.limits ?? {}, url);
  } catch (error) {
    warn(`Skipped the saved copy of ${url}: ${messageOf(error)} Run \`rein limits\` to fetch it again.`);
    return {};
  }
}

/**
 * Saves what `url` serves for later runs, if the saved copy is older than `maxAgeMs`. A failure leaves the last
 * good copy, and is returned as a warning.
 */
export async function fetchLimits(
  { paths, limits }: Config,
  url: string,
  maxAgeMs: number,
): Promise<string | undefined> {
  const path = cachePath(paths, url);
  try {
    if (Math.abs(Date.now() - (statIfPresent(path)?.mtimeMs ?? 0)) < maxAgeMs) return undefined;
    const response = await fetch(url, { signal: AbortSignal.timeout(limits.organisationLimitsTimeoutMs) });
    if (!response.ok) throw new Error(`The server answered ${response.status}.`);
    const fetched = checked(parseJson(await limitBody(response).text(), url, served).limits, url);
    writeAtomic(path, JSON.stringify({ version: VERSION, limits: fetched }));
    return undefined;
  } catch (error) {
    return `Could not update the limits from ${url}, so the last ones apply. ${messageOf(error)}`;
  }
}
