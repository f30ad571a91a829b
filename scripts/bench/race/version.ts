import { statSync } from "node:fs";
import { timed } from "../figures.ts";
import { requireOutput } from "../front-ends.ts";
import type { Race } from "./table.ts";

export const version: Race = {
  targets: { "`--version`, ms": 0.75, "Executable, MB": "120 MB" },
  repeats: (runs) => runs * 3,
  async run({ program, needsNode }, world) {
    return {
      "`--version`, ms": await timed(async () => requireOutput(await world.run(["--version"], { program }), ".")),
      ...(!needsNode && { "Executable, MB": statSync(program).size / 1e6 }),
    };
  },
};
