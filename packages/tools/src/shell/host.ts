import type { Secrets, Session, Tasks } from "@rein/core";
import type { Config } from "@rein/settings";

/** A shell's command line, rewritten to run in the sandbox. */
export interface Confinement {
  argv: string[];
  env: Record<string, string>;
  /** Call once the command has ended. Gives what the sandbox refused it. */
  release(): string[];
}

export type Confine = (argv: string[], cwd: string) => Promise<Confinement>;

/** What the shell tools need from the rest of the agent. */
export interface ShellHost {
  config: Config;
  secrets: Secrets;
  tasks: Tasks;
  /** Scripts that are sourced before each command. */
  envFiles: readonly string[];
  pluginDirectories(): readonly string[];
  /** The directory that holds rg, bfs and ugrep. */
  searchDirectory(): Promise<string>;
  /** Undefined when the command is to run unconfined. */
  confinerFor(command: string, unsandboxed: boolean, session: Session): Promise<Confine | undefined>;
}
