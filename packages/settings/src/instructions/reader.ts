import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { messageOf } from "@rein/core";
import { statIfPresent } from "../files.ts";
import { parseFrontmatter } from "../frontmatter.ts";
import { holdsUserFolder, type Site } from "../layers.ts";
import { directoriesBetween, expandHome, isInside, realPath } from "../paths.ts";
import { type Boundary, cross, findMarkdown } from "../walk.ts";
import { scanInstructions } from "./markdown.ts";

export interface InstructionFile {
  path: string;
  /** The real path, which tells one file under two names. */
  target: string;
  scope: "managed" | "user" | "project" | "local";
  text: string;
  importedBy?: string;
  /** For a rule that waits until a matching file is read: its globs, and the folder that they start from. */
  condition?: { globs: string[]; base: string };
}

export type InstructionMode = "claude-md-or-agents-md" | "claude-md-and-agents-md" | "claude-md";

export interface ReaderOptions {
  mayLeave: Boundary["mayLeave"];
  skips?(file: Pick<InstructionFile, "path" | "target" | "scope" | "importedBy">): boolean;
  warn?(message: string): void;
  maxBytes?: number;
}

type Origin = Pick<InstructionFile, "scope" | "importedBy" | "condition"> & { boundary?: Boundary };

const CLAUDE_FILES = ["CLAUDE.md", ".claude/CLAUDE.md"];
const AGENTS_FILES = ["AGENTS.md", ".claude/AGENTS.md"];
const LOCAL_FILE = "CLAUDE.local.md";
const MAX_IMPORT_HOPS = 4;
const MAX_PATH_LENGTH = 1024;

/** Finds instruction files and follows their imports. The trust check and the prompt share it, so both see the same. */
export class InstructionReader {
  constructor(
    private readonly site: Site,
    private readonly options: ReaderOptions,
  ) {}

  /** The CLAUDE.md and rules of the user's or the administrator's folder. */
  ownFiles(scope: "managed" | "user", folder: string, rulesFolder: string): InstructionFile[] {
    return [...this.read(join(folder, "CLAUDE.md"), { scope }), ...this.rules(rulesFolder, this.site.cwd, { scope })];
  }

  /** Those of every directory from the filesystem's root down to the working directory. */
  launchFiles(mode: InstructionMode): InstructionFile[] {
    return this.directoryFiles(directoriesBetween("/", this.site.cwd), mode);
  }

  directoryFiles(directories: string[], mode: InstructionMode): InstructionFile[] {
    const locate = (directory: string, names: string[]): string[] =>
      names
        .filter((name) => !(name.startsWith(".claude/") && holdsUserFolder(this.site, directory)))
        .map((name) => join(directory, name));
    const readsAgentsFiles =
      mode === "claude-md-or-agents-md"
        ? !directories.some((directory) => locate(directory, [...CLAUDE_FILES, LOCAL_FILE]).some(existsSync))
        : mode === "claude-md-and-agents-md";
    const names = readsAgentsFiles ? [...CLAUDE_FILES, ...AGENTS_FILES] : CLAUDE_FILES;

    return directories.flatMap((directory) => {
      const { projectRoot, sources } = this.site;
      // A folder above the project may have come in the same download, so it is held to itself.
      const root = isInside(directory, projectRoot) ? projectRoot : directory;
      const origin: Origin = { scope: "project", boundary: { root, mayLeave: this.options.mayLeave } };
      return [
        ...locate(directory, names).flatMap((path) => this.read(path, origin)),
        ...locate(directory, [".claude/rules"]).flatMap((folder) => this.rules(folder, directory, origin)),
        ...(sources.includes("local") ? this.read(join(directory, LOCAL_FILE), { ...origin, scope: "local" }) : []),
      ];
    });
  }

  private rules(folder: string, base: string, origin: Origin): InstructionFile[] {
    return findMarkdown(folder, origin.boundary).flatMap((path) => {
      // The search has already put any link that leaves the project to the user.
      const inside = origin.boundary && isInside(realPath(path), origin.boundary.root);
      return this.read(path, { ...origin, boundary: inside ? origin.boundary : undefined }, base);
    });
  }

  /** One file, then its imports, nearest first. Only a rule has a `ruleBase`, and with it frontmatter. */
  private read(entry: string, origin: Origin, ruleBase?: string): InstructionFile[] {
    if (!existsSync(entry)) return [];
    const files: InstructionFile[] = [];
    const seen = new Set<string>();
    const queue = [{ path: entry, hops: 0, ...origin }];
    for (const { path, hops, boundary: outer, ...file } of queue) {
      const target = realPath(path);
      if (seen.has(target) || this.options.skips?.({ path, target, ...file })) continue;
      seen.add(target);
      const boundary = cross(outer, file.importedBy ?? path, target);
      const source = boundary === false ? undefined : this.text(target);
      if (boundary === false || source === undefined) continue;

      const rule = hops === 0 && ruleBase ? parseFrontmatter(source) : undefined;
      const globs = globsOf(rule?.data.paths);
      const condition = ruleBase && globs.length > 0 ? { globs, base: ruleBase } : file.condition;
      const { text, imports } = scanInstructions(rule?.body ?? source.replace(/\r\n?/g, "\n"));
      files.push({ ...file, path, target, text, condition });
      for (const name of hops < MAX_IMPORT_HOPS ? imports : []) {
        const found = this.locateImport(name, dirname(path)) ?? this.locateImport(name, dirname(target));
        if (found)
          queue.push({ path: found, hops: hops + 1, scope: file.scope, importedBy: path, condition, boundary });
      }
    }
    return files;
  }

  private locateImport(name: string, directory: string): string | undefined {
    if (name.length > MAX_PATH_LENGTH) return undefined;
    return [name, name.replace(/(#.*|[.,;:!?)\]*_"'。、]+)$/, "")]
      .map((spelling) => resolve(directory, expandHome(spelling, this.site.paths.home)))
      .find((path) => existsSync(path) && statIfPresent(path)?.isFile());
  }

  private text(path: string): string | undefined {
    try {
      const text = this.site.texts.read(path, this.options.maxBytes);
      if (!text?.includes("\0")) return text;
      this.options.warn?.(`Skipped the instructions in ${path}, which is not UTF-8 text. Save it as UTF-8.`);
    } catch (error) {
      this.options.warn?.(`Skipped an instruction file. ${messageOf(error)}`);
    }
    return undefined;
  }
}

/** A list, or one string with commas outside its braces. */
function globsOf(paths: unknown): string[] {
  const globs = typeof paths === "string" ? paths.split(/,(?![^{]*\})/) : Array.isArray(paths) ? paths : [];
  return globs.map((glob) => String(glob).trim()).filter(Boolean);
}
