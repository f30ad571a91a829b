import { rein } from "../contenders.ts";
import { inTurn, median, timed } from "../figures.ts";
import { play, warmWorld } from "../play.ts";
import { readStep, times } from "../steps.ts";
import type { Overhead } from "./table.ts";

const ROUNDS = 50;
const COMMAND = "echo >>../fired";

export const hook: Overhead = {
  label: "A round with a hook, against the round and the hook's process apart",
  target: "2",
  async measure() {
    await using world = await warmWorld(rein);
    const steps = times(ROUNDS, (index) => readStep(rein, world, index, 40));
    const plain = await play(rein, world, { steps });
    world.settings("rein", { hooks: { PreToolUse: [{ hooks: [{ type: "command", command: COMMAND }] }] } });
    const hooked = await play(rein, world, { steps });
    if (world.read("../fired").length !== ROUNDS) throw new Error("The hook did not run on every call");
    const start = (): unknown => Bun.spawnSync(["bash", "-c", COMMAND], { cwd: world.project, env: world.env });
    const alone = median((await inTurn(ROUNDS, [() => timed(start)])).flat());
    return [plain.roundMs + alone, hooked.roundMs];
  },
};
