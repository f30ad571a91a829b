import { times } from "../steps.ts";
import type { Workload } from "./table.ts";
import { treePath, writeTree } from "./tree.ts";

/** A twentieth of the files are changed, and as many are new. */
export const repository: Workload = {
  size: 50_000,
  label: (size) => `Start in a dirty repository of ${size} files`,
  prepare(world, size) {
    writeTree(world, size);
    world.git("add", "--all");
    world.git("-c", "gc.auto=0", "commit", "--quiet", "--message=Add the tree");
    for (const path of times(size / 20, (index) => treePath(index * 20))) {
      world.write({ [path]: "changed\n", [`${path}.new`]: "new\n" });
    }
    world.settings("rein", { limits: { gitStatusWaitMs: 60_000 } });
    return { job: () => ({ sent: ` M ${treePath(0)}` }), native: ["git", "status", "--short"] };
  },
};
