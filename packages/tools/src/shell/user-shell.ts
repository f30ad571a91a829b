import { ToolError } from "@rein/core";

export interface UserShell {
  kind: "bash" | "zsh";
  program: string;
}

/** Scripts test for CLAUDECODE. The others keep programs from waiting for a person. */
export const UNATTENDED = {
  CLAUDECODE: "1",
  GIT_EDITOR: "true",
  GIT_TERMINAL_PROMPT: "0",
  GIT_PAGER: "cat",
  PAGER: "cat",
  EDITOR: "false",
  VISUAL: "false",
};

type Environment = Record<string, string>;

/** Users of other shells, such as fish, get bash. */
function preferredShell(env: Environment): string {
  return [env.CLAUDE_CODE_SHELL, env.SHELL].find((path) => /(^|\/)(bash|zsh)$/.test(path ?? "")) ?? "bash";
}

export function shellKind(env: Environment): UserShell["kind"] {
  return preferredShell(env).endsWith("zsh") ? "zsh" : "bash";
}

export function findUserShell(env: Environment): UserShell {
  const search = { PATH: `${env.PATH ?? "/usr/bin"}:/bin` };
  const program = Bun.which(preferredShell(env), search) ?? Bun.which("bash", search);
  if (!program) throw new ToolError("There is no bash on the PATH. Install it, or set SHELL to bash or zsh.");
  return { kind: program.endsWith("zsh") ? "zsh" : "bash", program };
}
