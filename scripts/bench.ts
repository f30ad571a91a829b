// Measures dist/rein against the scripted model, and prints Markdown tables. See docs/benchmarks.md.
import { cpus, totalmem } from "node:os";
import { parseArgs } from "node:util";
import { installedPeers, rein } from "./bench/contenders.ts";
import { workloads } from "./bench/growth/index.ts";
import { growthTable } from "./bench/growth/table.ts";
import { overheads } from "./bench/overheads/index.ts";
import { overheadTable } from "./bench/overheads/table.ts";
import { races } from "./bench/race/index.ts";
import { raceTable } from "./bench/race/table.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { peers: { type: "string" }, runs: { type: "string", default: "3" } },
});
const groups = { race: races, growth: workloads, overheads };
const known = Object.entries(groups).flatMap(([group, scenarios]) => [group, ...Object.keys(scenarios)]);
const runs = Number(values.runs);
if (!positionals.every((name) => known.includes(name)) || !Number.isInteger(runs) || runs < 1) {
  console.error(`Usage: npm run bench -- [--runs COUNT] [--peers DIRECTORY] [NAME...]\nNames: ${known.join(" ")}`);
  process.exit(2);
}

function chosen<Scenario>(group: keyof typeof groups, scenarios: Record<string, Scenario>): [string, Scenario][] {
  const wantsAll = positionals.length === 0 || positionals.includes(group);
  return Object.entries(scenarios).filter(([name]) => wantsAll || positionals.includes(name));
}

const contenders = [rein, ...(values.peers ? installedPeers(values.peers) : [])];
console.log(`${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GB of memory.\n`);
process.stdout.write(await raceTable(chosen("race", races), contenders, runs));
process.stdout.write(await growthTable(chosen("growth", workloads), runs));
process.stdout.write(await overheadTable(chosen("overheads", overheads), runs));
