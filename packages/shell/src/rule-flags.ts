import type { AgentOptions } from "@rein/agent/options";
import { splitRules } from "@rein/core";
import type { Command } from "commander";
import { addConfigFlags, type ConfigFlags } from "./config-flags.ts";

export interface RuleFlags extends ConfigFlags {
  permissionMode?: string;
  allowedTools?: string[];
  disallowedTools?: string[];
  addDir?: string[];
}

/** For the subcommands that judge calls as a run would. */
export function addRuleFlags(command: Command): Command {
  return addConfigFlags(command)
    .option("--permission-mode <mode>", "the permission mode")
    .option("--allowedTools, --allowed-tools <rules...>", "more allow rules")
    .option("--disallowedTools, --disallowed-tools <rules...>", "more deny rules")
    .option("--add-dir <directories...>", "more working directories");
}

export function ruleOptions(flags: RuleFlags): Partial<AgentOptions> {
  return {
    permissionMode: flags.permissionMode,
    allowedTools: flags.allowedTools?.flatMap(splitRules),
    disallowedTools: flags.disallowedTools?.flatMap(splitRules),
    addDirectories: flags.addDir,
  };
}
