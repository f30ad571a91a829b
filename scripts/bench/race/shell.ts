import { play } from "../play.ts";
import { echoSteps } from "../steps.ts";
import type { Race } from "./table.ts";

export const shell: Race = {
  targets: { "Shell round, ms": 0.5, "100 shell rounds, peak MB": 0.5 },
  // A run already gives the median of its rounds.
  repeats: (runs) => Math.ceil(runs / 3),
  async run(contender, world) {
    const { roundMs, megabytes } = await play(contender, world, { steps: echoSteps(contender, 100) });
    return { "Shell round, ms": roundMs, "100 shell rounds, peak MB": megabytes };
  },
};
