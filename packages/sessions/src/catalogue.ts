import { readdirSync, rmSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { type Config, expandHome, isProjectLayer, statIfPresent } from "@rein/settings";
import { directoryOf, type Label, readLabel } from "./label.ts";

export interface SessionSummary extends Label {
  id: string;
  path: string;
  /** In milliseconds since 1970. */
  mtime: number;
}

const DAY_MS = 86_400_000;

/** The conversations of this directory, or of all, newest first. */
export function listSessions(config: Config, { allProjects }: { allProjects: boolean }): SessionSummary[] {
  const files = transcriptFiles(allProjects ? projectsIn(config.paths.reinHome) : [config.paths.projectState]);
  return files.map((file) => ({ ...file, ...readLabel(file.path) }));
}

export function latestSession(config: Config, { interactiveOnly }: { interactiveOnly: boolean }): string | undefined {
  const files = transcriptFiles([config.paths.projectState]);
  return files.find(({ path }) => !interactiveOnly || readLabel(path).entrypoint !== "print")?.path;
}

/** The path of the transcript with this id, title or path. This directory's come first, and Claude Code's last. */
export function findSession(config: Config, idOrName: string): string | undefined {
  const { projectState, reinHome, claudeDir, home } = config.paths;
  const isFile = (path: string): boolean => statIfPresent(path)?.isFile() === true;
  const withId = (projects: string[]): string | undefined =>
    /^[\w-]{1,128}$/.test(idOrName)
      ? projects.map((project) => join(project, `${idOrName}.jsonl`)).find(isFile)
      : undefined;
  const withTitle = (projects: string[]): string | undefined =>
    transcriptFiles(projects).find(({ path }) => readLabel(path).title === idOrName)?.path;

  if (idOrName.endsWith(".jsonl")) return [resolve(config.cwd, expandHome(idOrName, home))].find(isFile);
  const projects = projectsIn(reinHome);
  return (
    withId([projectState, ...projects]) ??
    withTitle([projectState]) ??
    withTitle(projects) ??
    withId(projectsIn(claudeDir))
  );
}

/** Deletes the conversations that `cleanupPeriodDays` has outlived, except `current`, and gives their number. */
export function removeExpiredSessions(config: Config, current: string | undefined): number {
  // A project's settings come with a checkout, and must not delete the conversations of other projects.
  const layers = config.layers.filter((layer) => !isProjectLayer(layer));
  const days = layers.findLast(({ values }) => values.cleanupPeriodDays !== undefined)?.values.cleanupPeriodDays;
  if (!days) return 0;
  const expired = transcriptFiles(projectsIn(config.paths.reinHome)).filter(
    ({ path, mtime }) => path !== current && Date.now() - mtime > days * DAY_MS,
  );
  for (const { path } of expired) {
    rmSync(directoryOf(path), { recursive: true, force: true });
    rmSync(path, { force: true });
  }
  return expired.length;
}

function projectsIn(home: string): string[] {
  return children(join(home, "projects"));
}

function transcriptFiles(projects: string[]): SessionSummary[] {
  return projects
    .flatMap(children)
    .filter((path) => /[^/.]\.jsonl$/.test(path))
    .flatMap((path) => {
      const stats = statIfPresent(path);
      return stats?.isFile() ? [{ id: basename(path, ".jsonl"), path, mtime: stats.mtimeMs }] : [];
    })
    .sort((a, b) => b.mtime - a.mtime);
}

function children(directory: string): string[] {
  return statIfPresent(directory)?.isDirectory() ? readdirSync(directory).map((name) => `${directory}/${name}`) : [];
}
