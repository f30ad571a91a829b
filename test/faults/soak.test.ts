import { join } from "node:path";
import { expect, lacks, REPOSITORY, test } from "../support/fixture.ts";

test("a short soak meets every kind of fault, and nothing is lost, repeated or left behind", async ({ world }) => {
  const args = [join(REPOSITORY, "scripts/soak.ts"), "--rounds", "120"];
  const env = { REIN_BINARY: process.env.REIN_BINARY };
  const report = (await world.run(args, { program: process.execPath, env })).json();

  expect(report.violations).toEqual([]);
  expect(report.rounds).toBeGreaterThanOrEqual(120);
  expect(Object.keys(report.injected)).toHaveLength(lacks("tmpfs") ? 16 : 17);
}, 180_000);
