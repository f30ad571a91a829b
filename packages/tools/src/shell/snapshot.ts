import { closeSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { shellQuote } from "@rein/core";
import type { Config } from "@rein/settings";
import { openMemoryFile, seal } from "./descriptors.ts";
import { functionDetector } from "./function-names.ts";
import { killTree, MARKER_VARIABLE } from "./process-tree.ts";
import type { Reaper } from "./reaper.ts";
import searchFunctions from "./search-functions.sh" with { type: "text" };
import bashScript from "./snapshot.bash" with { type: "text" };
import zshScript from "./snapshot.zsh" with { type: "text" };
import { UNATTENDED, type UserShell } from "./user-shell.ts";

export interface Snapshot {
  /** Descriptors of two scripts. The functions are apart because a heavy profile's take long to load. */
  basics: number;
  functions: number;
  mayCallFunction(command: string): boolean;
  /** The PATH as the startup files left it. */
  path?: string;
  warning?: string;
}

export interface SnapshotOptions {
  shell: UserShell;
  config: Config;
  searchDirectory: string;
  reaper: Reaper;
}

const PART_COUNT = 5;
const LOGIN_FILE = ".bash_profile";

/** Options that the user's startup files do not get to choose. */
const GUARDS = {
  // Permission rules judge what a glob matches by the usual options.
  bash: "\\builtin shopt -u dotglob nocaseglob; \\builtin unset GLOBIGNORE\n",
  zsh: [
    "\\builtin setopt no_glob_dots case_glob",
    // Each of these lets zsh run a program that a bash parser would take for a plain word.
    "no_bare_glob_qual no_extended_glob no_equals no_glob_subst",
    // Or `grep --include=*.ts` would end with status 1, as if nothing matched, without ever running.
    "no_nomatch\n",
  ].join(" "),
};

/** Runs the user's startup files once, and keeps their functions, aliases, options and variables as a script. */
export async function takeSnapshot(options: SnapshotOptions): Promise<Snapshot> {
  const { shell, config, searchDirectory } = options;
  const { home } = config.paths;
  const startupFiles =
    shell.kind === "bash"
      ? [".bashrc", LOGIN_FILE].map((name) => join(home, name))
      : [".zshrc", ".zshenv"].map((name) => join(config.env.ZDOTDIR ?? home, name));
  const startupFile = startupFiles.find((path) => existsSync(path));
  const parts = startupFile ? (await capture(options, startupFile.endsWith(LOGIN_FILE))).split("\0") : [];
  const complete = parts.length > PART_COUNT;
  const [path, variables = "", names = "", functions = "", settings = ""] = complete ? parts : [];
  const ending = bytesOf(settings + GUARDS[shell.kind]);
  const search = Buffer.from(`__rein_search=${shellQuote(searchDirectory)}\n${searchFunctions}`);
  const lines = (part: string): string[] => bytesOf(part).toString().split("\n").filter(Boolean);
  const seconds = config.limits.shellSnapshotTimeoutMs / 1000;
  return {
    basics: sealedFile([search, bytesOf(variables), ending]),
    // The functions' text has had its aliases expanded once already.
    functions: sealedFile(names ? [bytesOf(`\\builtin unalias -a\n${functions}`), ending] : []),
    mayCallFunction: functionDetector(lines(names), lines(settings)),
    path: path && bytesOf(path).toString(),
    warning:
      startupFile && !complete
        ? `${startupFile} exited or took over ${seconds} s, so commands run without its functions and aliases. Guard the part that is meant for a terminal with [ -t 0 ].`
        : undefined,
  };
}

function bytesOf(part: string): Buffer {
  return Buffer.from(part, "latin1");
}

/** In memory, since startup files often hold keys. Sealed, since sandboxed and unconfined commands share it. */
function sealedFile(pieces: Buffer[]): number {
  const descriptor = openMemoryFile();
  writeFileSync(descriptor, Buffer.concat(pieces));
  seal(descriptor);
  return descriptor;
}

/** Latin-1 keeps the script's bytes as they are. */
async function capture({ shell, config, reaper }: SnapshotOptions, login: boolean): Promise<string> {
  const [script, result] = [openMemoryFile(), openMemoryFile()];
  const marker = reaper.nextMarker();
  // Inherited variables keep their values, and those that the sandbox hides must not come back this way.
  const hidden = config.settings.sandbox?.credentials?.envVars?.map(({ name }) => name) ?? [];
  const skipped = shellQuote(` ${[...Object.keys({ ...config.env, ...UNATTENDED }), ...hidden].join(" ")} `);
  writeFileSync(script, `__rein_skipped=${skipped}\n${shell.kind === "zsh" ? zshScript : bashScript}`);
  // By path, as startup files may reuse any descriptor that they inherit.
  const [from, to] = [script, result].map((descriptor) => `/proc/${process.pid}/fd/${descriptor}`);
  try {
    // Interactive, or most startup files return at once. Not in the project, whose files they might act on.
    const child = Bun.spawn([shell.program, login ? "-il" : "-i", "-c", `\\builtin source ${from} >|${to}`], {
      stdio: ["ignore", "ignore", "ignore"],
      env: { ...config.env, CLAUDECODE: "1", [MARKER_VARIABLE]: marker },
      cwd: existsSync(config.paths.home) ? config.paths.home : "/",
      detached: true,
    });
    reaper.watch(child.pid);
    const timer = setTimeout(() => killTree(child.pid, marker, 0), config.limits.shellSnapshotTimeoutMs);
    await child.exited;
    clearTimeout(timer);
    return readFileSync(result, "latin1");
  } finally {
    closeSync(script);
    closeSync(result);
  }
}

/** Adds the startup files' new directories, without undoing an order the user has set up since, as a venv does. */
export function mergePaths(inherited: string, fromStartup: string = inherited): string {
  const [known, seen] = [inherited.split(":"), fromStartup.split(":")];
  const lastKnown = seen.findLastIndex((directory) => known.includes(directory));
  const ahead = seen.filter((directory, index) => index < lastKnown && !known.includes(directory));
  return [...new Set([...ahead, ...known, ...seen])].filter(Boolean).join(":");
}
