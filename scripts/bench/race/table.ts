import type { World } from "../../../test/support/index.ts";
import type { Contender } from "../contenders.ts";
import { formatNumber, inTurn, markdownTable, median, reportingFailure } from "../figures.ts";
import { warmWorld } from "../play.ts";

export type Figures = Record<string, number>;

/** Work that every agent can be given. */
export interface Race {
  /** The most that each figure may be: a share of the best peer's, or words to show. */
  targets: Record<string, number | string>;
  /** How often to run it, given `--runs`. */
  repeats?(runs: number): number;
  /** Gives no figures for a contender that cannot take part. */
  run(contender: Contender, world: World): Promise<Figures>;
}

export async function raceTable(races: [string, Race][], contenders: Contender[], runs: number): Promise<string> {
  if (races.length === 0) return "";
  await using cleanUp = new AsyncDisposableStack();
  const entrants: [Contender, World][] = [];
  for (const contender of contenders) entrants.push([contender, cleanUp.use(await warmWorld(contender))]);

  const rows: string[][] = [];
  for (const [name, race] of races) {
    const samples = await inTurn(
      race.repeats?.(runs) ?? runs,
      entrants.map(([contender, world]) => () => {
        return reportingFailure(`${name} on ${contender.name}`, () => race.run(contender, world));
      }),
    );
    for (const [figure, target] of Object.entries(race.targets)) {
      const medians = samples.map((own) =>
        own.includes(undefined) ? Number.NaN : median(own.flatMap((figures) => figures?.[figure] ?? [])),
      );
      rows.push([figure, ...medians.map(formatNumber), ...verdict(medians, target)]);
    }
  }
  return markdownTable(["", ...contenders.map(({ name }) => name), "rein ÷ best peer", "Target"], rows);
}

function verdict([ours = Number.NaN, ...peers]: number[], target: number | string): [string, string] {
  if (typeof target === "string") return ["", target];
  const measured = peers.filter((value) => !Number.isNaN(value));
  return [measured.length > 0 ? formatNumber(ours / Math.min(...measured)) : "", `${target}`];
}
