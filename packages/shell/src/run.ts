import { isatty } from "node:tty";
import { runPrint } from "./print/run-print.ts";
import type { RunFlags } from "./run-flags.ts";

/** Picks the front end. The Agent SDKs pass the formats and no `-p`. */
export async function run(prompt: string, flags: RunFlags): Promise<void> {
  if (flags.worktree) await (await import("./enter-worktree.ts")).enterWorktree(flags);
  const headless = flags.print || flags.initOnly || flags.outputFormat || flags.inputFormat || !isatty(0) || !isatty(1);
  if (headless) return runPrint(prompt, flags);
  const { runTerminal } = await import("./terminal.ts");
  return runTerminal(prompt, flags);
}
