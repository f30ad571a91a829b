import { formatNumber, inTurn, markdownTable, median, reportingFailure } from "../figures.ts";

/** What a feature adds to the same work done without it. */
export interface Overhead {
  label: string;
  target: string;
  /** Gives the milliseconds without the feature and with it. */
  measure(): Promise<[number, number]>;
}

export async function overheadTable(groups: [string, Overhead[]][], runs: number): Promise<string> {
  const rows: string[][] = [];
  for (const [name, overheads] of groups) {
    for (const { label, target, measure } of overheads) {
      const samples = await reportingFailure(name, async () => (await inTurn(runs, [measure])).flat());
      if (!samples) continue;
      const [without, using] = [median(samples.map(([ms]) => ms)), median(samples.map(([, ms]) => ms))];
      rows.push([label, ...[without, using, using - without].map(formatNumber), target]);
    }
  }
  return markdownTable(["Milliseconds", "Without", "With", "Added", "Target"], rows);
}
