import { isatty } from "node:tty";
import { UserError } from "@rein/core";
import { runPrint } from "./print/run-print.ts";
import type { RunFlags } from "./run-flags.ts";

/** Picks the front end. The Agent SDKs pass the formats and no `-p`. */
export async function run(prompt: string, flags: RunFlags): Promise<void> {
  const headless = Boolean(
    flags.print || flags.initOnly || flags.outputFormat || flags.inputFormat || !isatty(0) || !isatty(1),
  );
  checkCombination(flags, headless);
  if (flags.worktree) await (await import("./enter-worktree.ts")).enterWorktree(flags);
  if (flags.inputFormat === "stream-json") return (await import("./sdk/run-stream.ts")).runStream(prompt, flags);
  if (headless) return runPrint(prompt, flags);
  const { runTerminal } = await import("./terminal.ts");
  return runTerminal(prompt, flags);
}

function checkCombination(flags: RunFlags, headless: boolean): void {
  const streamsIn = flags.inputFormat === "stream-json";
  if (streamsIn && flags.outputFormat !== "stream-json") {
    throw new UserError("--input-format stream-json answers in the same format. Add --output-format stream-json.");
  }
  if (!streamsIn && (flags.replayUserMessages || flags.permissionPromptTool === "stdio")) {
    const flag = flags.replayUserMessages ? "--replay-user-messages" : "--permission-prompt-tool stdio";
    throw new UserError(`${flag} needs a client on standard input. Add --input-format stream-json.`);
  }
  if (headless && flags.resume === true) {
    throw new UserError("With -p, --resume needs an id or a name. --continue takes the latest.");
  }
  if (flags.resumeSessionAt && !(headless && (flags.resume || flags.continue))) {
    throw new UserError("--resume-session-at needs -p and --resume. On the screen, use /rewind.");
  }
}
