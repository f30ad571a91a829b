/** Signals a process, or with a negative `pid` its group, if it can still be reached. */
export function trySignal(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It ended by itself, or runs as another user.
  }
}
