import { play } from "../play.ts";
import type { Race } from "./table.ts";

export const hello: Race = {
  targets: { "Hello, ms": 0.25, "Hello, peak MB": 0.4, "First request, KB": "14 KB" },
  repeats: (runs) => runs * 2 + 1,
  async run(contender, world) {
    const { ms, megabytes, requests } = await play(contender, world, {});
    const bytes = Math.max(...requests.map((request) => request.bytes));
    return { "Hello, ms": ms, "Hello, peak MB": megabytes, "First request, KB": bytes / 1e3 };
  },
};
