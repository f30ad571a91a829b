import { messageOf, oneLine, UserError } from "@rein/core";
import { complain } from "./output.ts";

/**
 * Turns an error that nothing caught into one line and status 1. The agent's state is in doubt by then, so it is not
 * asked to close: the transcript is already on disk, and the reapers end its children.
 */
export function exitOnCrash(): void {
  let crashed = false;
  const crash = (error: unknown): void => {
    if (crashed) return;
    crashed = true;
    // Added last, so that it runs after the screen has given the terminal back.
    process.once("exit", () => complain(`rein: ${describe(error)}`));
    process.exit(1);
  };
  process.on("uncaughtException", crash).on("unhandledRejection", crash);
}

function describe(error: unknown): string {
  if (error instanceof UserError) return error.message;
  const cause = oneLine(messageOf(error), 300);
  return `Stopped by an unexpected error (${cause}). Run rein --continue to go on, and please report it.`;
}
