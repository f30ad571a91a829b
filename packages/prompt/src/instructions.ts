import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { type Attachment, fillTemplate, type Transcript } from "@rein/core";
import {
  type Config,
  directoriesBetween,
  expandHome,
  isInside,
  isProjectLayer,
  isSwitchedOn,
  matchesAny,
  matchesPaths,
} from "@rein/settings";
import { type InstructionFile, type InstructionMode, InstructionReader } from "@rein/settings/instructions/reader";
import instructionsText from "./texts/instructions.md" with { type: "text" };

export interface InstructionOptions {
  warn(message: string): void;
  /** Working directories besides the launch directory. */
  directories?: readonly string[];
  /** Paths that permission rules keep from the model. */
  unreadable?: (path: string) => boolean;
}

const SCOPE_LABELS: Record<InstructionFile["scope"], string> = {
  managed: "the organisation's, which outrank the others",
  user: "the user's, for all projects",
  project: "the project's",
  local: "the user's, for this project",
};

/** The instruction files as they are at one moment: those for the start, and those that wait for a file. */
export class Instructions {
  readonly atStart: InstructionFile[];
  readonly #reader: InstructionReader;
  readonly #mode: InstructionMode | undefined;
  readonly #visited = new Set<string>();
  readonly #given = new Set<string>();
  #waiting: InstructionFile[] = [];

  constructor(
    private readonly config: Config,
    { warn, directories = [], unreadable }: InstructionOptions,
  ) {
    const excludes = (config.settings.claudeMdExcludes ?? []).map((glob) => expandHome(glob, config.paths.home));
    this.#reader = new InstructionReader(config, {
      warn,
      maxBytes: config.limits.instructionFileMaxBytes,
      mayLeave: (item) => {
        if (config.trust.covers(item)) return true;
        warn(
          `Skipped ${item.value}, which ${item.file} brings in from outside the project. To allow it, run \`rein trust\` in that file's folder.`,
        );
        return false;
      },
      skips: ({ path, target, scope, importedBy }) => {
        if (scope === "managed") return false;
        const pointsElsewhere = importedBy !== undefined || target !== path;
        return [path, target].some((name) => matchesAny(excludes, name) || (pointsElsewhere && unreadable?.(name)));
      },
    });
    const enabled = !config.bare && !isSwitchedOn(config.env.CLAUDE_CODE_DISABLE_CLAUDE_MDS);
    const mode = enabled ? chosenMode(config) : "managed-only";
    this.#mode = mode !== "managed-only" && config.sources.includes("project") ? mode : undefined;
    this.atStart = this.#admit([
      ...this.#managedFiles(),
      ...(mode !== "managed-only" && config.sources.includes("user") ? this.#userFiles() : []),
      ...this.#projectFiles(directories),
    ]);
  }

  /** The rules that wait for a file of their `paths`. */
  get waiting(): readonly InstructionFile[] {
    return this.#waiting;
  }

  /** The files that come into force, for the first time, when `path` is read or edited under `root`. */
  forFile(path: string, root: string): InstructionFile[] {
    const mode = this.#mode;
    const directories = isInside(dirname(path), root) ? directoriesBetween(root, dirname(path)).slice(1) : [];
    const nested = directories.flatMap((directory) => {
      // A dependency's instructions are a stranger's, written for its own developers.
      if (!mode || this.#visited.has(directory) || relative(root, directory).includes("node_modules")) return [];
      this.#visited.add(directory);
      return this.#reader.directoryFiles([directory], mode);
    });
    const admitted = this.#admit(nested);
    // A subagent's worktree mirrors the project, so the project's rules apply in it.
    const spellings = isInside(path, root) ? [path, join(this.config.cwd, relative(root, path))] : [path];
    const due = new Set(this.#waiting.filter((file) => spellings.some((name) => appliesTo(file, name))));
    this.#waiting = this.#waiting.filter((file) => !due.has(file));
    return [...admitted, ...[...due].filter((file) => this.#isNew(file))];
  }

  #managedFiles(): InstructionFile[] {
    const { paths, layers } = this.config;
    const inline = layers.flatMap(({ path, values }): InstructionFile[] =>
      values.claudeMd ? [{ path, target: path, scope: "managed", text: values.claudeMd }] : [],
    );
    return [...this.#reader.ownFiles("managed", paths.managedDir, join(paths.managedDir, ".claude/rules")), ...inline];
  }

  #userFiles(): InstructionFile[] {
    const { claudeDir, reinHome } = this.config.paths;
    return [claudeDir, reinHome].flatMap((folder) => this.#reader.ownFiles("user", folder, join(folder, "rules")));
  }

  #projectFiles(directories: readonly string[]): InstructionFile[] {
    const mode = this.#mode;
    if (!mode) return [];
    const added = isSwitchedOn(this.config.env.CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD) ? directories : [];
    return [
      ...this.#reader.launchFiles(mode),
      ...added.flatMap((directory) => this.#reader.directoryFiles([directory], mode)),
    ];
  }

  /** Sets rules with paths aside, and returns the other files that are new. */
  #admit(files: InstructionFile[]): InstructionFile[] {
    this.#waiting.push(...files.filter((file) => file.condition));
    return files.filter((file) => !file.condition && this.#isNew(file));
  }

  /** By text, which also catches an AGENTS.md that is a copy of CLAUDE.md. */
  #isNew({ text }: InstructionFile): boolean {
    if (text === "" || this.#given.has(text)) return false;
    this.#given.add(text);
    return true;
  }
}

function chosenMode({ layers }: Config): InstructionMode | "managed-only" {
  const chosen = layers
    .filter((layer) => !isProjectLayer(layer))
    .map(({ values }) => values.pluginConfigs?.["agents-md@builtin"]?.options?.instructionFiles)
    .findLast(Boolean);
  const known = chosen === "claude-md-and-agents-md" || chosen === "claude-md" || chosen === "managed-only";
  return known ? chosen : "claude-md-or-agents-md";
}

function appliesTo({ condition }: InstructionFile, path: string): boolean {
  if (!condition || !isInside(path, condition.base)) return false;
  return matchesPaths(condition.globs, relative(condition.base, path));
}

const INSTRUCTIONS_KEY = "instructions:";

export function instructionAttachment({ path, scope, text, condition }: InstructionFile): Attachment {
  const reach = condition ? `, for ${condition.globs.join(", ")}` : "";
  return {
    kind: "instructions",
    role: "user",
    key: INSTRUCTIONS_KEY + path,
    text: fillTemplate(instructionsText, { path, scope: SCOPE_LABELS[scope] + reach, text }),
  };
}

/** Takes back the instructions in the context whose files have since been deleted. */
export function withdrawnInstructions({ live }: Transcript): Attachment[] {
  return live.flatMap((entry): Attachment[] => {
    const key = entry.type === "attachment" ? entry.attachment.key : undefined;
    const path = key?.startsWith(INSTRUCTIONS_KEY) && key.slice(INSTRUCTIONS_KEY.length);
    if (!path || existsSync(path)) return [];
    return [
      { kind: "instructions", role: "user", key, text: `${path} was deleted. Its instructions no longer apply.` },
    ];
  });
}
