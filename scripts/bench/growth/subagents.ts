import { call, calls, resultsOf, say, textOf } from "../../../test/support/index.ts";
import { rein } from "../contenders.ts";
import { readStep, times } from "../steps.ts";
import type { Workload } from "./table.ts";

const TASK = "read the ten files";

export const subagents: Workload = {
  size: 10,
  label: (size) => `Subagents at once, 10 reads each: ${size}`,
  prepare(world, size) {
    const reads = times(10, (index) => readStep(rein, world, index, 40));
    const reply = calls(...times(size, (index) => call("Agent", { description: `task ${index}`, prompt: TASK })));
    return {
      job: () => ({
        steps: [{ reply, expect: "read 10 files" }],
        // Requests overlap here, so none may be dropped early.
        server: { retain: true },
        aside(request) {
          if (!textOf(request).includes(TASK)) return undefined;
          const results = resultsOf(request);
          const right = reads.filter(({ expect }, index) => results[index]?.text.includes(expect));
          return reads[results.length]?.reply ?? say(`read ${right.length} files`);
        },
      }),
    };
  },
};
