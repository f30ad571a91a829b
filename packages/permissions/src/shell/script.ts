// Reads a command line into the simple commands that it can run, each with the directories it can run in.
import type { Findings } from "./findings.ts";
import { UNSETTLING, UNSETTLING_VARIABLE } from "./hazards.ts";
import { Reader } from "./reader.ts";
import type { Arg } from "./words.ts";

export interface Command {
  /** The program's name without its directory. Undefined when it is computed. */
  name: string | undefined;
  /** The program, then its arguments. */
  args: Arg[];
  /** The `NAME=value` words before it. */
  assignments: string[];
  /** Undefined after a `cd` that cannot be followed. */
  directory: string | undefined;
  /** `wrapper` only passes on to the next command; `carried` is run by a program that needs approval itself. */
  role: "own" | "wrapper" | "carried";
  wrappedBy?: Command;
  /** What it gets on standard input, if the line says. */
  input?: "pipe" | "file" | Arg;
  /** The command whose output alone is that pipe. */
  fedBy?: Command;
}

export interface Redirect {
  writes: boolean;
  target: Arg;
  directory: string | undefined;
}

export interface Script extends Pick<Findings, "doubts" | "cautions" | "variables" | "unreadable"> {
  commands: Command[];
  redirects: Redirect[];
  /** Pipelines and commands with their redirections, as written, for rules such as `curl * | sh`. */
  phrases: string[];
}

export interface ScriptScope {
  cwd: string;
  env: Record<string, string>;
  maxGlobEntries?: number;
}

export function readScript(source: string, scope: ScriptScope): Script {
  const settled = !UNSETTLING.test(source.replace(/["'\\]/g, ""));
  const first = new Reader(scope, settled);
  const script = first.read(source);
  if (!settled) return script;
  if (first.findings.assigned.some((name) => UNSETTLING_VARIABLE.test(name))) {
    return new Reader(scope, false).read(source);
  }
  const constants = first.constants();
  if (constants.size === 0) return script;
  const second = new Reader(scope, true, constants);
  const followed = second.read(source);
  // With the values known, more of the line can be read, and that may set them again.
  const kept = constants.isSubsetOf(second.constants());
  return kept && !second.findings.assigned.some((name) => UNSETTLING_VARIABLE.test(name)) ? followed : script;
}
