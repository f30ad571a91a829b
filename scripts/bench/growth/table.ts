import type { World } from "../../../test/support/index.ts";
import { rein } from "../contenders.ts";
import { formatNumber, inTurn, markdownTable, median, reportingFailure, timed } from "../figures.ts";
import { acp, type FrontEnd, print, requireOutput, streamJson, terminal, type Usage } from "../front-ends.ts";
import { type Job, play, warmWorld } from "../play.ts";

const FRONT_ENDS: Record<string, FrontEnd> = { Print: print, "stream-json": streamJson, ACP: acp, Terminal: terminal };

export interface Prepared {
  /** Called before each run, so it can also put back what the last run changed. */
  job(): Job;
  /** A command that does the same work without rein. */
  native?: string[];
}

/** Work for rein alone, measured at `size` and at a tenth of it. */
export interface Workload {
  size: number;
  label(size: string): string;
  prepare(world: World, size: number): Prepared | Promise<Prepared>;
}

/** The same, for work that only the screen has, and that asks the model nothing. */
export interface ScreenWorkload extends Omit<Workload, "prepare"> {
  prepare(world: World, size: number): { measure(): Promise<Usage> };
}

export async function growthTable(workloads: [string, Workload | ScreenWorkload][], runs: number): Promise<string> {
  const rows: string[][] = [];
  for (const [name, workload] of workloads) {
    for (const size of [workload.size / 10, workload.size]) {
      const cells = await reportingFailure(name, () => measure(workload, size, runs));
      if (cells) rows.push([workload.label(formatNumber(size)), ...cells]);
    }
  }
  return markdownTable(["Whole run, ms / peak MB", ...Object.keys(FRONT_ENDS), "Native, ms"], rows);
}

async function measure(workload: Workload | ScreenWorkload, size: number, runs: number): Promise<string[]> {
  await using world = await warmWorld(rein);
  const prepared = await workload.prepare(world, size);
  if ("measure" in prepared) return ["", "", "", ...(await inTurn(runs, [prepared.measure])).map(formatUsage), ""];
  const { job, native } = prepared;
  const plays = Object.values(FRONT_ENDS).map((frontEnd) => () => play(rein, world, job(), frontEnd));
  const cells = (await inTurn(runs, plays)).map(formatUsage);
  return [...cells, native ? formatNumber(await nativeMs(world, native, runs)) : ""];
}

async function nativeMs(world: World, [program, ...args]: string[], runs: number): Promise<number> {
  const once = async (): Promise<void> => requireOutput(await world.run(args, { program }), "");
  return median((await inTurn(runs, [() => timed(once)])).flat());
}

function formatUsage(samples: Usage[]): string {
  const [ms, megabytes] = [median(samples.map((one) => one.ms)), median(samples.map((one) => one.megabytes))];
  return `${formatNumber(ms)} / ${formatNumber(megabytes)}`;
}
