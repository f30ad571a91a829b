import { rein } from "../scripts/bench/contenders.ts";
import { acp, print, streamJson, terminal } from "../scripts/bench/front-ends.ts";
import { play } from "../scripts/bench/play.ts";
import { readStep } from "../scripts/bench/steps.ts";
import { expect, lacks, test } from "./support/fixture.ts";

const measuring = test.skipIf(lacks("time", "tmux"));

measuring.for([{ frontEnd: print }, { frontEnd: streamJson }, { frontEnd: acp }, { frontEnd: terminal }])(
  "the bench measures a job through $frontEnd.name",
  async ({ frontEnd }, { world }) => {
    const { requests, megabytes } = await play(rein, world, { steps: [readStep(rein, world, 0, 5)] }, frontEnd);

    expect(requests).toHaveLength(2);
    expect(megabytes).toBeGreaterThan(10);
  },
);

measuring("a wrong tool result gives no figure", async ({ world }) => {
  const steps = [{ ...readStep(rein, world, 0, 5), expect: "other text" }];

  await expect(play(rein, world, { steps, server: { allowFaults: /other text/ } })).rejects.toThrow(
    'Expected "other text"',
  );
});
