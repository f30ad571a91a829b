import { appendFileSync } from "node:fs";
import { call } from "../../../test/support/index.ts";
import type { Workload } from "./table.ts";

const LINES_PER_MEGABYTE = 10_000;

export const deepRead: Workload = {
  size: 1000,
  label: (size) => `Read the end of a file of ${size} MB`,
  prepare(world, size) {
    const path = world.path("big.log");
    const megabyte = Buffer.from(`${"GET /index.html 200 ".padEnd(99, "x")}\n`.repeat(LINES_PER_MEGABYTE));
    for (let written = 0; written < size; written++) appendFileSync(path, megabyte);
    appendFileSync(path, "the last line\n");
    const reply = call("Read", { file_path: path, offset: size * LINES_PER_MEGABYTE - 50, limit: 100 });
    const expect = `${size * LINES_PER_MEGABYTE + 1}\tthe last line`;
    return { job: () => ({ steps: [{ reply, expect }] }), native: ["wc", "-l", path] };
  },
};
