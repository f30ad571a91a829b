import { UserError } from "@rein/core";
import type { RunFlags } from "./run-flags.ts";

export async function runTerminal(_prompt: string, _flags: RunFlags): Promise<void> {
  throw new UserError('Give a prompt with -p, as in: rein -p "fix the failing test"');
}
