import { statSync } from "node:fs";
import { join } from "node:path";
import { type Awaitable, type Session, type ToolContext, ToolError } from "@rein/core";
import { realPath } from "@rein/settings";
import type { FileServices } from "../files/services.ts";

export interface SearchServices extends Pick<FileServices, "config" | "secrets"> {
  ripgrepPath(): Promise<string>;
  unreadable(session: Session): Awaitable<((path: string) => boolean) | undefined>;
}

export interface Search {
  /** Whole records only, each ending in the terminator. */
  output: string;
  /** Why the search ended early. */
  stopped?: "time" | "size";
  /** The absolute path for a name in the output, or undefined if rules keep that file from being read. */
  locate(name: string): string | undefined;
}

const COMMON_FLAGS = ["--no-config", "--no-messages", "--no-ignore-messages", "--hidden", "--null", "--color=never"];
/** After the caller's own globs, since the last one to match decides. */
const SKIPPED = "--glob=!{.git,.hg,.svn,.jj}/";

/** Runs rg on `target` within `directory`. */
export async function ripgrep(
  query: { args: string[]; directory: string; target: string; terminator: string },
  { session, signal }: ToolContext,
  services: SearchServices,
): Promise<Search> {
  const { env, limits } = services.config;
  const { directory } = query;
  const command = [await services.ripgrepPath(), ...COMMON_FLAGS, ...query.args, SKIPPED, "--", query.target];
  const child = Bun.spawn(command, { cwd: directory, env, signal, stdin: "ignore", stderr: "pipe" });
  let stopped: Search["stopped"];
  const stop = (cause: Search["stopped"]): void => {
    stopped ??= cause;
    child.kill();
  };
  const timer = setTimeout(stop, limits.searchTimeoutMs, "time");
  const complaint = child.stderr.text();
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of child.stdout) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > limits.searchMaxBytes) stop("size");
  }
  const status = await child.exited;
  clearTimeout(timer);
  signal.throwIfAborted();
  // Status 2 with nothing said means only that some file could not be opened.
  const problem = (await complaint).trim();
  if (status !== 0 && status !== 1 && !stopped && (problem || status !== 2)) {
    throw new ToolError(problem || `rg ended with status ${status}.`);
  }

  const text = Buffer.concat(chunks).toString();
  const unreadable = await services.unreadable(session);
  const real = realPath(directory);
  return {
    output: text.slice(0, text.lastIndexOf(query.terminator) + 1),
    stopped,
    locate(name) {
      const path = join(directory, name);
      return unreadable?.(path) || (real !== directory && unreadable?.(join(real, name))) ? undefined : path;
    },
  };
}

/** The files that a search lists, the most recently changed first. */
export function newestFirst(search: Search): string[] {
  const files: { path: string; changed: number }[] = [];
  for (const name of search.output.split("\0")) {
    const path = name && search.locate(name);
    if (path) files.push({ path, changed: changedAt(path) });
  }
  return files.sort((a, b) => b.changed - a.changed || comparePaths(a, b)).map(({ path }) => path);
}

export function comparePaths(a: { path: string }, b: { path: string }): number {
  return a.path < b.path ? -1 : Number(a.path > b.path);
}

function changedAt(path: string): number {
  try {
    return statSync(path).mtimeMs;
  } catch {
    return 0;
  }
}

export function stoppedNote({ stopped }: Search): string[] {
  if (!stopped) return [];
  return [`The search stopped at its ${stopped} limit, so results are missing. Narrow the path or the pattern.`];
}
