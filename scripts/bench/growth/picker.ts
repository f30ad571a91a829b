import { basename } from "node:path";
import { rein } from "../contenders.ts";
import { onScreen } from "../front-ends.ts";
import type { ScreenWorkload } from "./table.ts";

export const picker: ScreenWorkload = {
  size: 5000,
  label: (size) => `Pick among ${size} conversations`,
  prepare(world, size) {
    const path = world.transcriptPath();
    const [id, text] = [basename(path, ".jsonl"), world.read(path)];
    for (let index = 1; index < size; index++) {
      const copy = crypto.randomUUID();
      world.write({ [path.replace(id, copy)]: text.replaceAll(id, copy).replace("do the work", `topic ${index}`) });
    }
    return { measure: () => onScreen(rein, world, ["--resume"], "topic ") };
  },
};
