import { existsSync } from "node:fs";
import { perSession, type Session } from "@rein/core";
import { isInside, isSwitchedOn, realPath } from "@rein/settings";

const untoldMoves = perSession((): string[] => []);

/** Moves the session out of a directory that has gone. */
export function leaveMissingDirectory(session: Session): void {
  const { cwd, root } = session;
  if (cwd === root || existsSync(cwd)) return;
  session.cwd = root;
  untoldMoves(session).push(`${cwd} no longer exists, so the working directory is now ${root}.`);
}

/** Notes for the model on such moves, each given once. */
export function takeMoves(session: Session): string[] {
  leaveMissingDirectory(session);
  return untoldMoves(session).splice(0);
}

/** Makes a command's `cd` last, where it may. Gives a note for the model where it may not. */
export function followDirectory(session: Session, cwd: string, env: Record<string, string>): string | undefined {
  if (cwd === session.cwd || session.subagent) return undefined;
  if (isSwitchedOn(env.CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR)) return undefined;
  const allowed = [session.root, ...session.directories].some((directory) => isInside(cwd, realPath(directory)));
  session.cwd = allowed ? cwd : session.root;
  return allowed
    ? undefined
    : `${cwd} is outside the working directories, so the next command starts in ${session.root}.`;
}
