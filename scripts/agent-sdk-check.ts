// Drives dist/rein with the published Agent SDK, unmodified, against a scripted model.
// The SDK is proprietary and large, so it is installed in a scratch folder and is no dependency of ours.
// Usage: scripts/bun scripts/agent-sdk-check.ts [a node_modules folder that already holds it]
import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { BINARY, newTextOf, type RecordedRequest, type Reply, say, World } from "../test/support/index.ts";

const SDK = "@anthropic-ai/claude-agent-sdk@0.3.358";

/** A prompt holds its own script: `reply <JSON of a Reply> end`. Anything else is answered with "done". */
function obey(request: RecordedRequest): Reply {
  const scripted = [...newTextOf(request).matchAll(/reply (\{.*\}|hang) end/g)].at(-1)?.[1];
  if (!scripted) return say(`done after ${request.body.messages.length} messages`);
  return scripted === "hang" ? { ...say("Starting"), stallAfter: 3 } : JSON.parse(scripted);
}

function install(directory: string, installed: string | undefined): void {
  mkdirSync(directory);
  cpSync(join(import.meta.dir, "agent-sdk-check"), directory, { recursive: true });
  if (installed) {
    symlinkSync(resolve(installed), join(directory, "node_modules"));
    return;
  }
  // The optional packages hold Claude Code itself, which rein stands in for.
  const command = ["npm", "install", "--prefix", directory, "--omit=optional", "--ignore-scripts", "--silent", SDK];
  if (!Bun.spawnSync(command, { stderr: "inherit" }).success) throw new Error(`Could not install ${SDK} with npm.`);
}

const node = Bun.which("node");
if (!node) throw new Error("The check runs the SDK under Node.js. Install version 20 or later.");

await using world = await World.create();
const directory = join(world.root, "client");
install(directory, process.argv[2]);
const model = await world.serve(obey);
const args = ["--test-reporter=spec", join(directory, "client.mjs")];
const { code, stdout, stderr } = await world.run(args, { program: node, env: { REIN_BINARY: BINARY } });
console.log([stdout, stderr, ...model.unexpectedFaults].join("\n").trim());
process.exitCode = code === 0 && model.unexpectedFaults.length === 0 ? 0 : 1;
