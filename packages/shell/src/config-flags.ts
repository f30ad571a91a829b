import { type Config, type ConfigOptions, loadConfig, type SettingSource } from "@rein/settings";
import { type Command, InvalidArgumentError } from "commander";

const SOURCES: readonly SettingSource[] = ["user", "project", "local"];

export interface ConfigFlags {
  settings?: string;
  settingSources?: SettingSource[];
  trust?: boolean;
  bare?: boolean;
}

/** The flags that decide which configuration is read, for a run and for the subcommands that inspect it. */
export function addConfigFlags(command: Command): Command {
  return command
    .option("--settings <file-or-json>", "settings that outrank the user's and the project's")
    .option("--setting-sources <list>", "the settings to read, from user, project and local", parseSources)
    .option("--trust", "accept this project's configuration for this run")
    .option("--bare", "discover no hooks, skills, plugins, MCP servers or instruction files");
}

export function configFromFlags(
  flags: ConfigFlags & Pick<ConfigOptions, "leavesOut">,
  cwd: string = process.cwd(),
): Promise<Config> {
  const { settings: flagSettings, settingSources: sources, trust, bare, leavesOut } = flags;
  return loadConfig({ cwd, env: { ...process.env }, flagSettings, sources, trust, bare, leavesOut });
}

function parseSources(list: string): SettingSource[] {
  return (list.match(/[^,\s]+/g) ?? []).map((name) => {
    const source = SOURCES.find((known) => known === name);
    if (!source) throw new InvalidArgumentError(`Choose from ${SOURCES.join(", ")}.`);
    return source;
  });
}
