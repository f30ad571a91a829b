import { appendFileSync, statSync, truncateSync } from "node:fs";
import { basename } from "node:path";
import { type JsonObject, say } from "../../../test/support/index.ts";
import { rein } from "../contenders.ts";
import { play } from "../play.ts";
import { readStep, times } from "../steps.ts";
import type { Workload } from "./table.ts";

/** A real conversation and its compaction, repeated under new ids until the file has the size. */
export const resume: Workload = {
  size: 200,
  label: (size) => `Resume a transcript of ${size} MB`,
  async prepare(world, size) {
    const path = world.transcriptPath();
    const id = basename(path, ".jsonl");
    await play(rein, world, { steps: times(30, (index) => readStep(rein, world, index, 300)), resume: id });
    await world.ask("/compact", [say("The summary of the work.")], { args: ["--resume", id] });
    const cycle = world.transcript();
    let parentUuid = cycle.at(-1)?.uuid;
    while (statSync(path).size < size * 1e6) {
      const copies = cycle.map((entry): JsonObject => {
        const copy = { ...entry, parentUuid, uuid: crypto.randomUUID() };
        parentUuid = copy.uuid;
        return copy;
      });
      appendFileSync(path, copies.map((entry) => `${JSON.stringify(entry)}\n`).join(""));
    }
    const length = statSync(path).size;
    return {
      job() {
        truncateSync(path, length);
        return { resume: id, sent: "The summary of the work." };
      },
    };
  },
};
