import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { World } from "../../../test/support/index.ts";
import { GENERATED } from "../../build/paths.ts";
import { rein } from "../contenders.ts";
import { inTurn, median, timed } from "../figures.ts";
import { requireOutput } from "../front-ends.ts";
import type { Overhead } from "./table.ts";

function calledAs(name: string, args: string[]): Overhead {
  return {
    label: `rein as \`${name}\`, against the program itself`,
    target: "5",
    async measure() {
      await using world = await World.create();
      world.write({ "needle.txt": "needle\n" });
      symlinkSync(rein.program, join(world.bin, name));
      const searches = [join(GENERATED, `${name}.bin`), join(world.bin, name)].map((program) => () => {
        return timed(async () => requireOutput(await world.run(args, { program }), "needle"));
      });
      const [native = [], embedded = []] = await inTurn(21, searches);
      return [median(native), median(embedded)];
    },
  };
}

export const dispatch: Overhead[] = [
  calledAs("rg", ["needle", "needle.txt"]),
  calledAs("bfs", [".", "-name", "needle.txt"]),
  calledAs("ugrep", ["needle", "needle.txt"]),
];
