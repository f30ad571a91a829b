import { describeExamination, examine } from "@rein/agent/doctor/examine";
import { printable } from "@rein/core";
import type { Command } from "commander";
import { addConfigFlags, type ConfigFlags } from "../config-flags.ts";
import { inspectAgent } from "../inspect-agent.ts";
import { writeLine } from "../output.ts";

export function register(program: Command): void {
  addConfigFlags(program.command("doctor"))
    .description("List all that rein finds here, what each costs in tokens, and what it cannot use")
    .option("--json", "print JSON")
    .action((flags: ConfigFlags & { json?: boolean }) =>
      inspectAgent(flags, async ({ runtime, session }) => {
        const examination = await examine(runtime, session, new AbortController().signal);
        const text = flags.json ? JSON.stringify(examination) : describeExamination(examination);
        writeLine(printable(runtime.secrets.mask(text)));
        if (examination.problems.length > 0) process.exitCode = 1;
      }),
    );
}
