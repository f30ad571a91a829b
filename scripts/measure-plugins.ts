// Measures what 100 installed plugins add to a whole `-p` run. Runs alternate, so that load affects both sides alike.
import { BINARY, say, World } from "../test/support/index.ts";

const ROUNDS = 60;
const PLUGINS = 100;
const COUNTS = { skills: 600, commands: 230, agents: 340 };
const BODY = "One line of the instructions, about as long as lines usually are in such a file.\n".repeat(100);

async function install(world: World): Promise<void> {
  const names = Array.from({ length: PLUGINS }, (_, index) => `kit-${index}`);
  for (const [kind, count] of Object.entries(COUNTS)) {
    for (let index = 0; index < count; index++) {
      const name = `${kind}-${index}`;
      const description = `Does task ${index}. ${"Use it when the work calls for that task. ".repeat(6)}`;
      const file = `../shop/${names[index % PLUGINS]}/${kind}/${name}${kind === "skills" ? "/SKILL" : ""}.md`;
      world.write({ [file]: `---\nname: ${name}\ndescription: ${description}\n---\n${BODY}` });
    }
  }
  for (const name of names) world.write({ [`../shop/${name}/.claude-plugin/plugin.json`]: { name, version: "1.0.0" } });
  const plugins = names.map((name) => ({ name, source: `./${name}` }));
  world.write({ "../shop/.claude-plugin/marketplace.json": { name: "shop", plugins } });
  await world.run(["plugin", "marketplace", "add", "../shop"]);
  for (const name of names) await world.run(["plugin", "install", name]);
}

async function measure({ project: cwd, env }: World): Promise<{ wall: number; cpu: number }> {
  const started = performance.now();
  const child = Bun.spawn([BINARY, "-p", "hello"], { cwd, env, stdio: ["ignore", "ignore", "inherit"] });
  if ((await child.exited) !== 0) throw new Error("The run failed.");
  return { wall: performance.now() - started, cpu: Number(child.resourceUsage()?.cpuTime.total) / 1000 };
}

function summary(times: number[]): string {
  times.sort((a, b) => a - b);
  return `median ${times[ROUNDS / 2]?.toFixed(1)} ms, least ${times[0]?.toFixed(1)} ms`;
}

await using none = await World.create();
await using many = await World.create();
await install(many);
console.log((await many.run(["-p", "/reload-plugins"])).stdout.trim());
const sides = [none, many].map((world) => ({ world, runs: [] as { wall: number; cpu: number }[] }));
for (const { world } of sides) await world.serve(() => say("hi"), { retain: false });
for (let round = 0; round < ROUNDS; round++) for (const { world, runs } of sides) runs.push(await measure(world));
for (const { world, runs } of sides) {
  const [wall, cpu] = [summary(runs.map((run) => run.wall)), summary(runs.map((run) => run.cpu))];
  console.log(`${world === none ? "none" : "many"}: elapsed ${wall}; CPU ${cpu}`);
}
