import { play } from "../play.ts";
import { readStep, times } from "../steps.ts";
import type { Figures, Race } from "./table.ts";

export const read: Race = {
  targets: { "Read round, ms": 0.33 },
  // A run already gives the median of its rounds.
  repeats: (runs) => Math.ceil(runs / 3),
  async run(contender, world): Promise<Figures> {
    if (!contender.read) return {};
    const steps = times(100, (index) => readStep(contender, world, index, 40));
    return { "Read round, ms": (await play(contender, world, { steps })).roundMs };
  },
};
