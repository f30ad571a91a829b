import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { Script } from "./model/script.ts";
import { type ModelOptions, type ScriptedModel, startModel } from "./model/server.ts";
import {
  type JsonObject,
  killTree,
  type Launch,
  parseJsonLines,
  processesIn,
  Running,
  type RunResult,
} from "./process.ts";
import { SYSTEM_PATH } from "./programs.ts";
import { Terminal, type TerminalSize } from "./terminal.ts";

export const REPOSITORY = fileURLToPath(new URL("../..", import.meta.url));
export const BINARY = process.env.REIN_BINARY ?? join(REPOSITORY, "dist/rein");
export const API_KEY = "scripted-key";

/** Paths and their contents. An object is written as JSON. A file that starts with `#!` is made executable. */
export type Files = Record<string, string | Uint8Array | object>;

export interface LaunchOptions {
  /** Added to the world's environment; `undefined` removes a variable. */
  env?: Record<string, string | undefined>;
  /** Relative to the project. */
  cwd?: string;
  /** A command to run the program under, such as `["strace", "-f"]`. */
  wrap?: string[];
  /** Runs in place of the binary. */
  program?: string;
}

export interface RunOptions extends LaunchOptions {
  /** Without it, standard input is /dev/null. */
  stdin?: string | Uint8Array;
}

export interface AskOptions extends RunOptions, ModelOptions {
  args?: string[];
}

const SETTINGS_FILES = {
  user: "~/.claude/settings.json",
  rein: "~/.rein/settings.json",
  project: ".claude/settings.json",
  local: ".claude/settings.local.json",
  managed: "../managed/managed-settings.json",
};

/** A scratch home, project and model server. Nothing of the real user's files or environment gets in. */
export class World {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "rein-")));
  readonly home = join(this.root, "home");
  readonly project = join(this.root, "project");
  readonly managed = join(this.root, "managed");
  /** First on the PATH, for stand-in programs. */
  readonly bin = join(this.root, "bin");
  readonly tmp = join(this.root, "tmp");
  readonly models: ScriptedModel[] = [];
  /** The whole environment of every process; tests may change it. */
  readonly env: Record<string, string> = {
    HOME: this.home,
    PATH: `${this.bin}:${SYSTEM_PATH}`,
    TMPDIR: this.tmp,
    SHELL: "/bin/bash",
    LANG: "C.UTF-8",
    REIN_MANAGED_DIR: this.managed,
    ANTHROPIC_API_KEY: API_KEY,
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_CEILING_DIRECTORIES: this.root,
    GIT_AUTHOR_NAME: "test",
    GIT_AUTHOR_EMAIL: "test@example.invalid",
    GIT_COMMITTER_NAME: "test",
    GIT_COMMITTER_EMAIL: "test@example.invalid",
  };
  private readonly started: { destroy(): Promise<void> }[] = [];

  private constructor() {
    for (const directory of [this.home, this.project, this.managed, this.bin, this.tmp]) mkdirSync(directory);
  }

  static async create(): Promise<World> {
    const world = new World();
    // An empty script, so that a request that no test planned is a fault and never leaves the machine.
    await world.serve([]);
    return world;
  }

  /** Makes a path absolute: `~/` is the scratch home, and a relative path starts at the project. */
  path(path: string): string {
    return path.startsWith("~/") ? join(this.home, path.slice(2)) : resolve(this.project, path);
  }

  write(files: Files): void {
    for (const [name, value] of Object.entries(files)) {
      const path = this.path(name);
      const data = typeof value === "string" || value instanceof Uint8Array ? value : JSON.stringify(value, null, 2);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, data, { mode: typeof data === "string" && data.startsWith("#!") ? 0o755 : 0o644 });
    }
  }

  read(path: string): string {
    return readFileSync(this.path(path), "utf8");
  }

  readJson(path: string): JsonObject {
    return JSON.parse(this.read(path));
  }

  exists(path: string): boolean {
    return existsSync(this.path(path));
  }

  /** Replaces one layer of settings. */
  settings(layer: keyof typeof SETTINGS_FILES, settings: object | string): void {
    this.write({ [SETTINGS_FILES[layer]]: settings });
  }

  /** Runs git in the project and returns its output without the final newline. */
  git(...args: string[]): string {
    const { success, stdout, stderr } = Bun.spawnSync(["git", ...args], { cwd: this.project, env: this.env });
    if (!success) throw new Error(`git ${args.join(" ")}: ${stderr}`);
    return stdout.toString().trimEnd();
  }

  /** Makes the project a repository on `main`, with all that it holds, plus `files`, in one commit. */
  initGit(files: Files = {}): void {
    this.write(files);
    this.git("init", "--quiet", "--initial-branch=main");
    this.git("add", "--all");
    this.git("commit", "--quiet", "--allow-empty", "--message=Start");
  }

  /** Starts a model server, and points later runs at it. */
  async serve(script: Script, options?: ModelOptions): Promise<ScriptedModel> {
    const model = await startModel(script, options);
    this.models.push(model);
    this.env.ANTHROPIC_BASE_URL = model.url;
    return model;
  }

  /** `rein -p PROMPT ...args` against a new server. */
  async ask(prompt: string, script: Script, options: AskOptions = {}): Promise<RunResult & { model: ScriptedModel }> {
    const model = await this.serve(script, options);
    return { ...(await this.run(["-p", prompt, ...(options.args ?? [])], options)), model };
  }

  run(args: string[], options: RunOptions = {}): Promise<RunResult> {
    if (options.stdin === undefined) return this.start(args, options, "ignore").exited;
    const running = this.spawn(args, options);
    running.write(options.stdin);
    return running.end();
  }

  /** Starts the binary with standard input open. `-p` reads it to its end, so call `end()` unless the input is a stream. */
  spawn(args: string[], options: LaunchOptions = {}): Running {
    return this.start(args, options, "pipe");
  }

  /** Starts the binary in a terminal. */
  terminal(args: string[] = [], options: LaunchOptions & Partial<TerminalSize> = {}): Terminal {
    const { columns = 100, rows = 30 } = options;
    const directory = mkdtempSync(join(this.root, "tmux-"));
    const terminal = new Terminal({ ...this.launch(args, options), directory, columns, rows });
    this.started.push(terminal);
    return terminal;
  }

  /** The transcripts of every project, in `~/.rein/projects/<slug>/<id>.jsonl`. */
  transcriptPaths(sessionId = "*"): string[] {
    const glob = new Bun.Glob(`.rein/projects/*/${sessionId}.jsonl`);
    return [...glob.scanSync({ cwd: this.home, dot: true, absolute: true })].sort();
  }

  /** The path of a session's transcript; without an id, of the only one. */
  transcriptPath(sessionId?: string): string {
    const [path, ...others] = this.transcriptPaths(sessionId);
    if (!path || others.length) throw new Error(`Expected one transcript, found: [${this.transcriptPaths(sessionId)}]`);
    return path;
  }

  transcript(sessionId?: string): JsonObject[] {
    return parseJsonLines(this.read(this.transcriptPath(sessionId)));
  }

  /** The processes that work in the project, even those whose parent has gone. */
  processes(): number[] {
    return processesIn(this.project);
  }

  async destroy(): Promise<void> {
    await Promise.all(this.started.map((started) => started.destroy()));
    await Promise.all(this.processes().map(killTree));
    for (const model of this.models) model.close();
    try {
      rmSync(this.root, { recursive: true, force: true });
    } catch {
      // Tests of permissions leave directories that their owner cannot enter.
      Bun.spawnSync(["chmod", "-R", "u+rwX", this.root]);
      rmSync(this.root, { recursive: true, force: true });
    }
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.destroy();
  }

  private start(args: string[], options: LaunchOptions, stdin: "pipe" | "ignore"): Running {
    const running = new Running(this.launch(args, options), stdin);
    this.started.push(running);
    return running;
  }

  private launch(args: string[], { env, cwd = ".", wrap = [], program }: LaunchOptions): Launch {
    if (!program && !existsSync(BINARY)) throw new Error(`${BINARY} does not exist. Build it with: bun run build`);
    const variables = Object.entries({ ...this.env, ...env });
    return {
      command: [...wrap, program ?? BINARY, ...args],
      cwd: this.path(cwd),
      env: Object.fromEntries(variables.filter((entry): entry is [string, string] => entry[1] !== undefined)),
    };
  }
}
