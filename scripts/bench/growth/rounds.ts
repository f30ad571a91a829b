import { rein } from "../contenders.ts";
import { readStep, times } from "../steps.ts";
import type { Workload } from "./table.ts";

export const rounds: Workload = {
  size: 200,
  label: (size) => `${size} reads`,
  prepare(world, size) {
    const steps = times(size, (index) => readStep(rein, world, index, 40));
    return { job: () => ({ steps }) };
  },
};
