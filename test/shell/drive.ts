import { readdirSync, readFileSync } from "node:fs";
import {
  type AskOptions,
  call,
  isAlive,
  type Reply,
  type Responder,
  resultsOf,
  say,
  type World,
} from "../support/index.ts";

export const BYPASS = ["--dangerously-skip-permissions"];

export function bash(command: string, extra = {}) {
  return call("Bash", { command, ...extra });
}

/** Runs each step as a round, and gives the results as the model saw them. A string is a Bash command. */
export async function play(world: World, steps: (string | Reply | Responder)[], options: AskOptions = {}) {
  const script = [...steps.map((step) => (typeof step === "string" ? bash(step) : step)), say("done")];
  const run = await world.ask("go", script, { args: BYPASS, ...options });
  const last = run.model.requests.at(-1);
  if (!last) throw new Error(`rein sent no request: ${run.stderr}`);
  const results = resultsOf(last);
  return { ...run, results, texts: results.map((result) => result.text) };
}

/** The live processes that have the world's home, which only rein and what it started can. */
export function processesOf(world: World) {
  return readdirSync("/proc").flatMap((name) => {
    try {
      if (!readFileSync(`/proc/${name}/environ`, "utf8").includes(`HOME=${world.home}\0`) || !isAlive(Number(name)))
        return [];
      return [readFileSync(`/proc/${name}/cmdline`, "utf8").replaceAll("\0", " ").trim()];
    } catch {
      return [];
    }
  });
}
