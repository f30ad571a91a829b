import { basename } from "node:path";
import { rein } from "../contenders.ts";
import { onScreen } from "../front-ends.ts";
import type { ScreenWorkload } from "./table.ts";

export const picker: ScreenWorkload = {
  size: 5000,
  label: (size) => `Pick among ${size} conversations`,
  prepare(world, size) {
    const path = world.transcriptPath();
    const id = basename(path, ".jsonl");
    const files = [path, path.replace(".jsonl", "/label.json")].map((name) => [name, world.read(name)] as const);
    for (let index = 1; index < size; index++) {
      const copy = crypto.randomUUID();
      const renamed = (original: string): string =>
        original.replaceAll(id, copy).replace("do the work", `topic ${index}`);
      for (const [name, text] of files) world.write({ [renamed(name)]: renamed(text) });
    }
    return { measure: () => onScreen(rein, world, ["--resume"], "topic ") };
  },
};
