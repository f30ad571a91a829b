import type { Agent } from "@rein/agent/agent";
import { messageOf } from "@rein/core";
import { complain } from "./output.ts";

/** Ends the agent's children and runs its SessionEnd hooks, then exits whatever is still open. */
export async function exitAfterClosing(agent: Agent, status: number): Promise<never> {
  try {
    await agent.close();
  } catch (error) {
    complain(`rein: ${messageOf(error)}`);
    process.exit(status || 1);
  }
  process.exit(status);
}

/** Closes down on SIGTERM and SIGHUP. `silence` stops the front end from reporting the turn that this cuts short. */
export function exitOnSignals(agent: Agent, silence: () => void): void {
  for (const [signal, status] of [
    ["SIGTERM", 143],
    ["SIGHUP", 129],
  ] as const) {
    // Only once, so that a second signal ends a shutdown that hangs.
    process.once(signal, () => {
      silence();
      void exitAfterClosing(agent, status);
    });
  }
}
