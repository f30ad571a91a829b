import { terminal } from "../front-ends.ts";
import { play } from "../play.ts";
import type { Figures, Race } from "./table.ts";

export const screen: Race = {
  targets: { "Answer on the screen, ms": 0.33, "Screen, peak MB": 0.5 },
  repeats: (runs) => runs * 2 + 1,
  async run(contender, world): Promise<Figures> {
    if (!contender.terminal) return {};
    const { ms, megabytes } = await play(contender, world, {}, terminal);
    return { "Answer on the screen, ms": ms, "Screen, peak MB": megabytes };
  },
};
