import { rein } from "../contenders.ts";
import { play, warmWorld } from "../play.ts";
import { echoSteps } from "../steps.ts";
import type { Overhead } from "./table.ts";

function sandboxed(label: string, network: object): Overhead {
  return {
    label,
    target: "29",
    async measure() {
      await using world = await warmWorld(rein);
      const steps = echoSteps(rein, 20);
      const plain = await play(rein, world, { steps });
      world.settings("rein", { sandbox: { enabled: true, network } });
      const refused = { reply: rein.shell("touch ~/outside"), expect: "Read-only file system" };
      return [plain.roundMs, (await play(rein, world, { steps: [...steps, refused] })).roundMs];
    },
  };
}

export const sandbox: Overhead[] = [
  sandboxed("A shell round in the sandbox", {}),
  sandboxed("The same, with a host allowed through the proxy", { allowedDomains: ["example.org"] }),
];
