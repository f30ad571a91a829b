import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Script, ScriptedModel, Terminal, World } from "../support/index.ts";

export const IDLE = "Ask anything";
/** A question shows its keys only once it takes them. */
export const READY = /Enter to (choose|confirm)/;

type Options = Parameters<World["terminal"]>[1] & { args?: string[] };

/** Starts the screen against a new server, and waits until it takes keys. */
export async function open(
  world: World,
  script: Script = [],
  options: Options = {},
): Promise<{ terminal: Terminal; model: ScriptedModel }> {
  const model = await world.serve(script);
  const terminal = world.terminal(options.args, { columns: 80, ...options });
  await terminal.waitFor("─────");
  return { terminal, model };
}

/** Sends a line, and waits for what it should bring. */
export function run(terminal: Terminal, line: string, expected: string | RegExp): Promise<string> {
  terminal.submit(line);
  return terminal.waitFor(expected);
}

/** Waits for `text`, then for the turn to end. */
export async function settled(terminal: Terminal, text: string | RegExp): Promise<string> {
  await terminal.waitFor(text);
  return terminal.waitFor(IDLE);
}

/** A screen without what differs from one run or release to the next. */
export function stable(screen: string, world: World): string {
  return screen
    .replace(/^\s*rein \d.*\n\n/, "")
    .replaceAll(world.project, "PROJECT")
    .replace(/ +\d+% context.*/, "");
}

export function occurrences(text: string, wanted: string): number {
  return text.split(wanted).length - 1;
}

export function pidOf(terminal: Terminal): number {
  const shell = terminal.format("#{pane_pid}");
  return Number(readFileSync(join("/proc", shell, "task", shell, "children"), "utf8"));
}

/** Whether the terminal reads whole lines and echoes them, as a shell leaves it. */
export function isCooked(terminal: Terminal): boolean {
  const modes = Bun.spawnSync(["stty", "-a", "-F", terminal.format("#{pane_tty}")]).stdout.toString();
  return / icanon /.test(modes) && / echo /.test(modes);
}
