// Records which code a usual run reaches, so that the build can put it side by side. See docs/building.md.
import { join } from "node:path";
import { World } from "../test/support/index.ts";
import { rein } from "./bench/contenders.ts";
import { ANSWER } from "./bench/front-ends.ts";
import { play } from "./bench/play.ts";
import { echoSteps, readStep } from "./bench/steps.ts";
import { compile } from "./build/executable.ts";
import { ORDER_FILES, RECORDING_FLAGS } from "./build/flags.ts";
import { ROOT } from "./build/paths.ts";

await using world = await World.create();
const recorder = { ...rein, program: join(world.root, "rein") };
await compile(RECORDING_FLAGS, recorder.program);
world.initGit();

world.env.BUN_AOT_ORDER_OUT = join(ROOT, ORDER_FILES.print);
await play(recorder, world, { steps: [readStep(rein, world, 0, 10), ...echoSteps(rein, 1)] });

world.env.BUN_AOT_ORDER_OUT = join(ROOT, ORDER_FILES.terminal);
await world.serve([{ text: ANSWER }]);
const terminal = world.terminal(["hello"], { program: recorder.program });
await terminal.waitFor(ANSWER);
terminal.submit("/exit");
await terminal.waitForExit();
