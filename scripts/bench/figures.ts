export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

export async function timed(work: () => unknown): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** Runs each measurement in turn, `runs` times over, so that noise falls on all alike. Gives each one's samples. */
export async function inTurn<Sample>(runs: number, measurements: (() => Promise<Sample>)[]): Promise<Sample[][]> {
  const samples = measurements.map((): Sample[] => []);
  for (let run = 0; run < runs; run++) {
    for (const [index, measure] of measurements.entries()) samples[index]?.push(await measure());
  }
  return samples;
}

export function formatNumber(value: number | undefined): string {
  if (value === undefined || Number.isNaN(value)) return "";
  return value.toLocaleString("en", { maximumFractionDigits: value < 1 ? 2 : value < 20 ? 1 : 0 });
}

export function markdownTable(header: string[], rows: string[][]): string {
  if (rows.length === 0) return "";
  const alignment = header.map((_, column) => (column === 0 ? "---" : "--:"));
  return `${[header, alignment, ...rows].map((cells) => `| ${cells.join(" | ")} |\n`).join("")}\n`;
}

/** A scenario that goes wrong gives no figures and fails the run, but lets the others go on. */
export async function reportingFailure<Result>(name: string, work: () => Promise<Result>): Promise<Result | undefined> {
  try {
    return await work();
  } catch (error) {
    console.error(`${name} failed: ${error instanceof Error ? error.message : error}`);
    process.exitCode = 1;
    return undefined;
  }
}
