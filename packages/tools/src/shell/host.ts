import type { Secrets, Session, Tasks } from "@rein/core";
import type { Config } from "@rein/settings";

/** A shell's command line, rewritten to run in the sandbox. */
export interface Confinement {
  argv: string[];
  env: Record<string, string>;
  /** Missing paths at which the sandbox keeps an empty stand-in while the command runs. */
  placeholders: string[];
  /** Call once the command has ended, with the last of its output if it failed. Gives notes on what was refused. */
  release(failure?: string): string[];
}

export type Confine = (argv: string[], signal: AbortSignal) => Promise<Confinement>;

/** What the shell tools need from the rest of the agent. */
export interface ShellHost {
  config: Config;
  secrets: Secrets;
  tasks: Tasks;
  /** For each command that is being waited for, a function that makes it a background task instead. */
  foreground: Set<() => void>;
  /** Scripts that are sourced before each command. */
  envFiles: readonly string[];
  pluginDirectories(): readonly string[];
  /** The directory that holds rg, bfs and ugrep. */
  searchDirectory(): Promise<string>;
  /** Undefined when the command is to run unconfined. */
  confinerFor(command: string, unsandboxed: boolean, session: Session): Promise<Confine | undefined>;
}
