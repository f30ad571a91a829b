import { readdirSync, readFileSync } from "node:fs";
import { trySignal } from "@rein/settings";

/** Marks a command's processes, so that one that has left both its parent and its session is still found. */
export const MARKER_VARIABLE = "REIN_COMMAND_ID";

const POLL_MS = 10;

interface ProcessInfo {
  pid: number;
  parent: number;
  session: number;
}

/** Empty when the process has gone, or is not ours to inspect. */
function readProcessFile(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "latin1");
  } catch {
    return "";
  }
}

function inspect(pid: number): ProcessInfo | undefined {
  const stat = readProcessFile(pid, "stat");
  const [state, parent, , session] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return state && state !== "Z" ? { pid, parent: Number(parent), session: Number(session) } : undefined;
}

function findTree(leader: number, marker: string): number[] {
  const all = readdirSync("/proc").flatMap((name) => (/^\d+$/.test(name) && inspect(Number(name))) || []);
  const children = Map.groupBy(all, ({ parent }) => parent);
  const isMarked = (pid: number): boolean => readProcessFile(pid, "environ").includes(`${MARKER_VARIABLE}=${marker}\0`);
  const tree = new Set(all.filter(({ pid, session }) => session === leader || isMarked(pid)));
  for (const { pid } of tree) for (const child of children.get(pid) ?? []) tree.add(child);
  return Array.from(tree, ({ pid }) => pid);
}

function signalAll(pids: number[], signal: NodeJS.Signals): void {
  for (const pid of pids) trySignal(pid, signal);
}

/** Ends all that a shell started. SIGTERM comes first, so that programs such as git can remove their locks. */
export async function killTree(leader: number, marker: string, graceMs: number): Promise<void> {
  const tree = findTree(leader, marker);
  // The shell goes first, or it would take a child's death as the cue for its next command.
  signalAll([leader, ...tree.filter((pid) => pid !== leader)], graceMs > 0 ? "SIGTERM" : "SIGKILL");
  const deadline = performance.now() + graceMs;
  while (tree.some(inspect) && performance.now() < deadline) await Bun.sleep(POLL_MS);
  signalAll([-leader, ...tree.filter(inspect), ...findTree(leader, marker)], "SIGKILL");
}
