import { printable } from "@rein/core";
import { describeItems, trustProject } from "@rein/settings";
import { revokeApprovals } from "@rein/settings/trust/store";
import { type Command, Option } from "commander";
import { configFromFlags } from "../config-flags.ts";
import { writeLine } from "../output.ts";

export function register(program: Command): void {
  program
    .command("trust")
    .description("Accept this project's hooks, servers and other configuration until they change")
    .option("--list", "only show what needs trust")
    .addOption(new Option("--revoke", "forget every approval for this project").conflicts("list"))
    .action(trust);
}

async function trust(flags: { list?: boolean; revoke?: boolean }): Promise<void> {
  const config = await configFromFlags({});
  const project = printable(config.mainRoot);
  const { items, pending } = config.trust;
  if (flags.revoke) {
    await revokeApprovals(config);
    return writeLine(`${project} is no longer trusted.`);
  }
  if (items.length === 0) return writeLine(`Nothing in ${project} needs trust.`);

  const approved = items.filter(config.trust.covers);
  if (approved.length > 0) writeLine(`Already trusted:\n${describeItems(approved)}`);
  if (pending.length === 0) return;
  if (flags.list) return writeLine(`Not trusted; run \`rein trust\` to accept:\n${describeItems(pending)}`);
  await trustProject(config);
  writeLine(`Now trusted, until it changes:\n${describeItems(pending)}`);
}
