import { rein } from "../contenders.ts";
import { inTurn, median } from "../figures.ts";
import { installPlugins } from "../install-plugins.ts";
import { play, warmWorld } from "../play.ts";
import type { Overhead } from "./table.ts";

export const pluginStart: Overhead = {
  label: "Hello with 100 plugins, which hold 1,100 skills, commands and agents",
  target: "15",
  async measure() {
    await using none = await warmWorld(rein);
    await using many = await warmWorld(rein);
    installPlugins(many, 100);
    const [without = [], using = []] = await inTurn(11, [
      async () => (await play(rein, none, {})).ms,
      async () => (await play(rein, many, { sent: "kit0:" })).ms,
    ]);
    return [median(without), median(using)];
  },
};
