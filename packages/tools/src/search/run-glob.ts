import { join } from "node:path";
import { type ToolContext, ToolError } from "@rein/core";
import { statIfPresent } from "@rein/settings";
import { shortPath } from "../files/paths.ts";
import { withLiteralBrackets } from "./globs.ts";
import { newestFirst, ripgrep, type Search, type SearchServices, stoppedNote } from "./ripgrep.ts";

export interface GlobOutput {
  filenames: string[];
  numFiles: number;
  truncated: boolean;
  durationMs: number;
  totalMatches: number;
  timedOut: boolean;
  notes: string[];
}

export async function runGlob(
  { directory, glob }: { directory: string; glob: string },
  context: ToolContext,
  services: SearchServices,
): Promise<GlobOutput> {
  const started = performance.now();
  const { env, limits } = services.config;
  if (!statIfPresent(directory)?.isDirectory()) {
    throw new ToolError(
      `No files found: there is no directory ${directory}. The working directory is ${context.session.cwd}.`,
    );
  }
  const ignoring = /^(false|0)$/.test(env.CLAUDE_CODE_GLOB_NO_IGNORE ?? "");
  const list = (...args: string[]): Promise<Search> =>
    ripgrep({ args: ["--files", ...args], directory, target: "./", terminator: "\0" }, context, services);
  const search = await list(`--glob=${withLiteralBrackets(glob)}`, ...(ignoring ? [] : ["--no-ignore"]));
  const all = newestFirst(search);
  if (all.length > limits.globMaxFiles) {
    // Freshly installed dependencies are the newest files, and would crowd out the project's own.
    const own = new Set((await list()).output.split("\0").map((name) => join(directory, name)));
    all.sort((a, b) => Number(own.has(b)) - Number(own.has(a)));
  }
  const filenames = all.slice(0, limits.globMaxFiles).map((path) => shortPath(path, context.session));
  const truncated = filenames.length < all.length;
  const more = truncated
    ? [`The newest ${filenames.length} of ${all.length} files, git-ignored ones last. Narrow the path or the pattern.`]
    : [];
  return {
    filenames,
    numFiles: filenames.length,
    truncated,
    durationMs: Math.round(performance.now() - started),
    totalMatches: all.length,
    timedOut: search.stopped === "time",
    notes: [...more, ...stoppedNote(search)],
  };
}
