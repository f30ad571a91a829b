// Writes docs/terminal.svg from a real run of the executable in tmux. Only the model is scripted.
import { cpSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { call, say, World } from "../test/support/index.ts";
import { buildExecutable } from "./build/executable.ts";
import { THEMES, toSvg } from "./screenshot/svg.ts";

const COLUMNS = 96;
const PICTURE = join(import.meta.dir, "../docs/terminal.svg");

await buildExecutable();
await using world = await World.create();
const project = world.path("~/shop");
cpSync(join(import.meta.dir, "demo"), project, { recursive: true });
world.settings("rein", { theme: "dark" });

const cart = join(project, "cart.js");
const fix = { file_path: cart, old_string: "sum + item.cents", new_string: "sum + item.cents * item.quantity" };
await world.serve(
  [
    call("Grep", { pattern: "cartTotal", output_mode: "content" }, { text: "I'll start with how the total is made." }),
    call("Read", { file_path: cart }),
    call("Edit", fix, { text: "The subtotal ignores each item's quantity." }),
    call("Bash", { command: "node test.js" }),
    say("Fixed. `cartTotal` now multiplies each price by its **quantity**, and the test passes."),
  ],
  { billed: true },
);

const env = { COLORTERM: "truecolor", PATH: `${dirname(Bun.which("node") ?? "")}:${world.env.PATH}` };
const args = [
  "The cart's test fails. Find the bug and fix it.",
  "--permission-mode",
  "acceptEdits",
  "--allowedTools",
  "Bash",
];
const terminal = world.terminal(args, { columns: COLUMNS, rows: 50, cwd: project, env });
await terminal.waitFor(/the test passes.*Ask anything/s);
writeFileSync(PICTURE, toSvg(terminal.screen({ colors: true }).trimStart(), COLUMNS, THEMES.dark));
console.log(`Wrote ${PICTURE}`);
