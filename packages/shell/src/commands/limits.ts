import { printable, UserError } from "@rein/core";
import { type LimitName, limitTable, updateOrganisationLimits } from "@rein/settings";
import type { Command } from "commander";
import { addConfigFlags, type ConfigFlags, configFromFlags } from "../config-flags.ts";
import { complain, writeLine } from "../output.ts";

export function register(program: Command): void {
  addConfigFlags(program.command("limits"))
    .description("Show each limit with its value and what set it")
    .argument("[filter]", "show only names that contain this, with their meanings")
    .option("--json", "print JSON")
    .action(showLimits);
}

async function showLimits(filter: string | undefined, flags: ConfigFlags & { json?: boolean }): Promise<void> {
  const failure = await updateOrganisationLimits(await configFromFlags(flags), 0);
  const { limits, limitSources, warnings, trust } = await configFromFlags(flags);
  for (const warning of [...warnings, failure]) if (warning) complain(warning);
  if (trust.pending.some(({ kind }) => kind === "env" || kind.startsWith("limits."))) {
    complain("This project's own limits and variables are left out until you run `rein trust`.");
  }

  const rows = (Object.keys(limitTable) as LimitName[])
    .filter((name) => name.toLowerCase().includes(filter?.toLowerCase() ?? ""))
    .map((name) => ({ name, value: limits[name], source: limitSources[name], ...limitTable[name] }));
  if (rows.length === 0)
    throw new UserError(`No limit's name contains "${filter}". Run \`rein limits\` for all of them.`);
  if (flags.json) return writeLine(JSON.stringify(rows, null, 2));

  const nameWidth = Math.max(...rows.map(({ name }) => name.length));
  const valueWidth = Math.max(...rows.map(({ value }) => String(value).length));
  for (const { name, value, source, description } of rows) {
    writeLine(`${name.padEnd(nameWidth)}  ${String(value).padStart(valueWidth)}  ${printable(source)}`);
    if (filter) writeLine(`  ${description}`);
  }
}
