import { isatty } from "node:tty";
import { type Awaitable, printable } from "@rein/core";
import { readHooks } from "@rein/hooks/read-hooks";
import {
  addMarketplace,
  marketplaces,
  removeMarketplace,
  updateMarketplaces,
} from "@rein/plugins/manage/marketplace-operations";
import * as operations from "@rein/plugins/manage/operations";
import type { Report } from "@rein/plugins/manage/report";
import { SCOPES } from "@rein/plugins/manage/uninstall";
import type { Config } from "@rein/settings";
import { type Command, Option } from "commander";
import { addConfigFlags, type ConfigFlags, configFromFlags } from "../config-flags.ts";
import { complain, writeLine } from "../output.ts";

interface Flags extends ConfigFlags, operations.OperationOptions {
  json?: boolean;
  yes?: boolean;
  all?: boolean;
}

type Operation = (config: Config, argument: string, flags: Flags) => Awaitable<Report>;

export function register(program: Command): void {
  const plugin = program.command("plugin").alias("plugins").description("Install and manage plugins");
  const scope = (): Option => new Option("-s, --scope <scope>", "whose settings record it").choices(SCOPES);
  const yes = (): Option => new Option("-y, --yes", "do not ask before installing what can run code");

  add(plugin, "install <plugin>", "Install NAME or NAME@MARKETPLACE, and enable it", operations.install)
    .alias("i")
    .addOption(scope())
    .addOption(yes())
    .option("--config <key=value>", "set one of its options; may be repeated", (pair, all: string[] = []) => [
      ...all,
      pair,
    ]);
  add(plugin, "uninstall <plugin>", "Remove a plugin and its data", operations.uninstall)
    .aliases(["remove", "rm"])
    .addOption(scope())
    .option("--keep-data", "keep its data and options");
  add(plugin, "enable <plugin>", "Switch a plugin on", (config, name, flags) =>
    operations.setEnabled(config, name, true, flags),
  ).addOption(scope());
  const disable: Command = add(plugin, "disable [plugin]", "Switch a plugin off", (config, name, flags) =>
    Boolean(name) === Boolean(flags.all)
      ? disable.error("Name one plugin, or pass --all.")
      : operations.setEnabled(config, name, false, flags),
  )
    .addOption(scope())
    .option("-a, --all", "every plugin");
  add(plugin, "update [plugin]", "Fetch a plugin's newest files, or every plugin's", operations.update)
    .addOption(scope())
    .addOption(yes());
  add(plugin, "list", "List the installed plugins", (config, _none, flags) => operations.list(config, flags)).option(
    "--available",
    "also list what the marketplaces offer",
  );
  add(plugin, "validate <path>", "Check a plugin or a marketplace", (config, path, flags) =>
    operations.check(config, path, flags, readHooks),
  ).option("--strict", "fail on warnings too");

  const marketplace = plugin.command("marketplace").description("Manage the places that plugins come from");
  add(marketplace, "add <source>", "Add a folder, owner/repo, git address or URL", addMarketplace).addOption(scope());
  add(marketplace, "list", "List the marketplaces", marketplaces);
  add(marketplace, "update [name]", "Fetch a marketplace again, or all of them", updateMarketplaces);
  add(marketplace, "remove <name>", "Remove a marketplace, and uninstall its plugins", removeMarketplace).alias("rm");
}

function add(parent: Command, usage: string, description: string, operation: Operation): Command {
  const command = addConfigFlags(parent.command(usage)).description(description).option("--json", "print JSON");
  return command.action(async () => {
    const flags = command.opts<Flags>();
    const asks = !flags.yes && !flags.json && isatty(0) && isatty(1);
    const options = { ...flags, confirm: asks ? confirmInstall : undefined };
    const { text, data, failed } = await operation(await configFromFlags(flags), command.args[0] ?? "", options);
    writeLine(flags.json ? JSON.stringify(data, null, 2) : printable(text));
    if (failed && flags.json) complain(text);
    if (failed) process.exitCode = 1;
  });
}

function confirmInstall(id: string, runs: string[]): boolean {
  writeLine(printable(`${id}: ${operations.describeRuns(runs)}`));
  return confirm("Install it?");
}
