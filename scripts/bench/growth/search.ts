import { join } from "node:path";
import { call } from "../../../test/support/index.ts";
import { GENERATED } from "../../build/paths.ts";
import type { Workload } from "./table.ts";
import { writeTree } from "./tree.ts";

const RIPGREP = join(GENERATED, "rg.bin");

export const grep: Workload = {
  size: 100_000,
  label: (size) => `Grep in ${size} files`,
  prepare(world, size) {
    writeTree(world, size);
    world.write({ "packages/rare.ts": "function findNeedle() {}\n" });
    const reply = call("Grep", { pattern: "find\\w+dle", output_mode: "content" });
    return { job: () => ({ steps: [{ reply, expect: "findNeedle" }] }), native: [RIPGREP, "find\\w+dle", "."] };
  },
};

/** Every file matches, so all are sorted by age. */
export const glob: Workload = {
  size: 100_000,
  label: (size) => `Glob matching ${size} files`,
  prepare(world, size) {
    writeTree(world, size);
    return {
      job() {
        world.write({ "packages/newest.ts": "" });
        return { steps: [{ reply: call("Glob", { pattern: "**/*.ts" }), expect: "newest.ts" }] };
      },
      native: [RIPGREP, "--files", "--glob=**/*.ts", "--sortr=modified"],
    };
  },
};
