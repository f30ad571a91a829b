// Drives dist/rein through many tool rounds while things go wrong around it. See docs/reliability.md.
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { lacks } from "../test/support/index.ts";
import { SmallDisk } from "./soak/disk.ts";
import { Soak } from "./soak/soak.ts";

const { values } = parseArgs({
  options: {
    rounds: { type: "string", default: "10000" },
    seed: { type: "string", default: "1" },
    scratch: { type: "string" },
  },
});
const [rounds, seed] = [Number(values.rounds), Number(values.seed)];
if (!(Number.isInteger(rounds) && rounds > 0 && Number.isInteger(seed))) {
  console.error("--rounds and --seed take whole numbers, such as --rounds 500 --seed 7.");
  process.exit(2);
}

if (values.scratch) {
  const disk = new SmallDisk(join(values.scratch, "disk"));
  process.exit(await soak(values.scratch, disk));
}

const scratch = mkdtempSync(join(tmpdir(), "rein-soak-"));
mkdirSync(join(scratch, "disk"));
try {
  if (lacks("tmpfs")) {
    console.error("This system allows no private mounts, so the disk will not be filled.");
    process.exitCode = await soak(scratch);
  } else {
    const again = [process.execPath, ...process.argv.slice(1), "--scratch", scratch];
    const child = Bun.spawn(["unshare", "--map-root-user", "--mount", ...again], { stdout: "inherit" });
    process.exitCode = await child.exited;
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}

async function soak(directory: string, disk?: SmallDisk): Promise<number> {
  process.env.TMPDIR = join(directory, "disk");
  const report = await Soak.run({ rounds, seed, disk, ledger: join(directory, "ledger") });
  console.log(JSON.stringify(report, null, 2));
  return report.violations.length > 0 ? 1 : 0;
}
