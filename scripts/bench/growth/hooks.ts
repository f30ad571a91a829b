import { rein } from "../contenders.ts";
import { readStep, times } from "../steps.ts";
import type { Workload } from "./table.ts";

export const hooks: Workload = {
  size: 10,
  label: (size) => `20 reads, hooks on each: ${size}`,
  prepare(world, size) {
    const handlers = times(size, (index) => ({ type: "command", command: `cat >>${world.path(`../hook${index}`)}` }));
    world.settings("rein", { hooks: { PreToolUse: [{ matcher: "Read", hooks: handlers }] } });
    const steps = times(20, (index) => readStep(rein, world, index, 40));
    const last = {
      reply: rein.shell('echo "fired $(cat ../hook* | wc -l) times"; rm ../hook*'),
      expect: `fired ${20 * size} times`,
    };
    return { job: () => ({ steps: [...steps, last] }) };
  },
};
