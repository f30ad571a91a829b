import { resolve } from "node:path";
import { Agent } from "@rein/agent/agent";
import { describeExamination, examine } from "@rein/agent/doctor/examine";
import { printable, UserError } from "@rein/core";
import { screenCommands } from "@rein/tui/commands/index";
import type { Command } from "commander";
import { addConfigFlags, type ConfigFlags, configFromFlags } from "../config-flags.ts";
import { writeLine } from "../output.ts";

interface Flags extends ConfigFlags {
  pluginDir?: string[];
  json?: boolean;
}

export function register(program: Command): void {
  addConfigFlags(program.command("doctor"))
    .description("List all that rein finds here, what each costs in tokens, and what it cannot use")
    .option("--plugin-dir <path...>", "include plugins that are not installed")
    .option("--json", "print JSON")
    .action(async (flags: Flags) => {
      const { agent, broken } = await openDespiteFaults(flags, []);
      const { runtime, session } = agent;
      const signal = new AbortController().signal;
      const examination = await examine(runtime, session, signal, broken).finally(() => agent.close());
      const text = flags.json ? JSON.stringify(examination) : describeExamination(examination);
      writeLine(printable(runtime.secrets.mask(text)));
      if (examination.problems.length > 0) process.exitCode = 1;
    });
}

/** A fault that stops a run is what a doctor is called for. Each try leaves out the settings files blamed so far. */
async function openDespiteFaults(
  flags: Flags,
  broken: string[],
  leavesOut?: (path: string) => boolean,
): Promise<{ agent: Agent; broken: string[] }> {
  try {
    const config = await configFromFlags({ ...flags, leavesOut });
    const pluginDirectories = flags.pluginDir?.map((path) => resolve(path));
    const agent = await Agent.create(config, {
      entrypoint: "print",
      persist: false,
      pluginDirectories,
      screenCommands,
    });
    return { agent, broken };
  } catch (error) {
    if (!(error instanceof UserError) || leavesOut === everyFile) throw error;
    // A fault that comes back names no file, as with an unknown model.
    if (broken.includes(error.message)) return openDespiteFaults(flags, broken, everyFile);
    const faults = [...broken, error.message];
    return openDespiteFaults(flags, faults, (path) => faults.some((fault) => fault.includes(path)));
  }
}

const everyFile = (): boolean => true;
