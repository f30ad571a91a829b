// Has the real executable fix a bug in a sample project. Only the model is scripted, so no key is needed.
import { cpSync } from "node:fs";
import { dirname, join } from "node:path";
import { isatty } from "node:tty";
import { BINARY, call, type Responder, resultsOf, say, World } from "../test/support/index.ts";
import { buildExecutable } from "./build/executable.ts";

const PROMPT = "The test fails. Find the bug and fix it.";
const TEST_COMMAND = "node test.js";
const TERMINAL_VARIABLES = ["TERM", "COLORTERM", "NO_COLOR"];

function scriptedModel(world: World, isInteractive: boolean): Responder {
  const cart = world.path("cart.js");
  const fix = { file_path: cart, old_string: "sum + item.cents", new_string: "sum + item.cents * item.quantity" };
  const steps = [
    call("Bash", { command: TEST_COMMAND, description: "Run the test" }, { text: "First I'll run the test." }),
    call("Grep", { pattern: "cartTotal", output_mode: "content" }, { text: "The total is wrong. Where is it made?" }),
    call("Read", { file_path: cart }),
    call("Edit", fix, { text: "The subtotal ignores each item's quantity." }),
    call("Bash", { command: TEST_COMMAND, description: "Run the test again" }),
  ];
  const pace = isInteractive ? { deltaSize: 6, delayMs: 20 } : {};
  return (request) => {
    const results = resultsOf(request);
    const outcome = results.at(-1)?.isError
      ? "The test still fails."
      : "Fixed: `cartTotal` now multiplies each price by its quantity, and the test passes.";
    const goodbye = isInteractive ? "\n\nThis scripted model has nothing more to say. Type /exit to see the diff." : "";
    return { ...(steps[results.length] ?? say(outcome + goodbye)), ...pace };
  };
}

function runVisibly(world: World, command: string[], stdin: "inherit" | "ignore" = "ignore"): Promise<number> {
  return Bun.spawn(command, { cwd: world.project, env: world.env, stdio: [stdin, "inherit", "inherit"] }).exited;
}

async function demo(): Promise<number> {
  const node = Bun.which("node");
  if (!node) {
    console.error("The sample project needs Node.js. Install it, then run the demo again.");
    return 1;
  }
  await buildExecutable();

  await using world = await World.create();
  // Ctrl+C reaches the child too; outlive it, to remove the scratch files.
  process.on("SIGINT", () => {});
  cpSync(join(import.meta.dir, "demo"), world.project, { recursive: true });
  world.initGit();
  world.env.PATH = `${dirname(node)}:${world.env.PATH}`;
  for (const name of TERMINAL_VARIABLES) if (process.env[name]) world.env[name] = process.env[name];

  const isInteractive = isatty(0) && isatty(1);
  const model = await world.serve(scriptedModel(world, isInteractive));
  console.log("The model in this demo is a script on loopback, not an AI. rein, its tools and the test are real.");
  if (!isInteractive) console.log(`\n> ${PROMPT}\n`);
  const mode = isInteractive ? [PROMPT] : ["-p", PROMPT, "--verbose"];
  const command = [BINARY, ...mode, "--permission-mode", "acceptEdits", "--allowedTools", "Bash"];
  await runVisibly(world, command, isInteractive ? "inherit" : "ignore");
  for (const fault of model.faults) console.error(`The scripted model refused a request: ${fault}`);

  console.log("\n$ git diff");
  await runVisibly(world, ["git", "--no-pager", "diff"]);
  console.log(`\n$ ${TEST_COMMAND}`);
  return await runVisibly(world, TEST_COMMAND.split(" "));
}

process.exitCode = await demo();
