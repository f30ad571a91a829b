import type { Agent } from "@rein/agent/agent";
import { printable, splitRules } from "@rein/core";
import type { Command } from "commander";
import { addConfigFlags, type ConfigFlags, configFromFlags } from "../config-flags.ts";
import { complain, writeLine } from "../output.ts";

interface Flags extends ConfigFlags {
  permissionMode?: string;
  allowedTools?: string[];
  disallowedTools?: string[];
  addDir?: string[];
  json?: boolean;
}

export function register(program: Command): void {
  const permissions = program.command("permissions").description("inspect the permission rules");
  const withFlags = (command: Command): Command =>
    addConfigFlags(command)
      .option("--permission-mode <mode>", "the mode to judge in")
      .option("--allowedTools, --allowed-tools <rules...>", "more allow rules")
      .option("--disallowedTools, --disallowed-tools <rules...>", "more deny rules")
      .option("--add-dir <directories...>", "more working directories");

  withFlags(permissions.command("check <call>"))
    .description("say whether a call such as 'Bash(git push -f)' is allowed, asked about or denied; runs nothing")
    .option("--json", "print the verdict as JSON")
    .action(check);
  withFlags(permissions.command("list"))
    .description("list the rules in force, with their sources")
    .action(async (flags: Flags) => {
      const { listRules } = await import("@rein/permissions/rule-commands");
      const { runtime, session } = await inspectionAgent(flags);
      writeLine(printable(listRules(runtime.permissions.policy, session)));
    });
}

async function check(call: string, flags: Flags): Promise<void> {
  const { requestFrom } = await import("@rein/permissions/check");
  const { formatRule } = await import("@rein/permissions/rule");
  const { runtime, session } = await inspectionAgent(flags);
  const verdict = await runtime.permissions.policy.decide(
    requestFrom(call, session, runtime.config.paths.home),
    session,
  );
  if (verdict.behavior === "ask" && session.mode === "dontAsk") {
    Object.assign(verdict, {
      behavior: "deny",
      reason: `${verdict.reason} dontAsk mode turns questions into denials.`,
      suggestions: undefined,
    });
  }
  if (flags.json) return writeLine(JSON.stringify(verdict));
  writeLine(printable(`${verdict.behavior}: ${verdict.reason}`));
  const rules = verdict.suggestions?.flatMap((update) => ("rules" in update ? update.rules.map(formatRule) : [])) ?? [];
  if (rules.length > 0) writeLine(printable(`"Always allow" would add: ${rules.join(", ")}`));
}

/** An agent that is never started, so that the verdict comes from the same code as in a run. */
async function inspectionAgent(flags: Flags): Promise<Agent> {
  const { Agent } = await import("@rein/agent/agent");
  const config = await configFromFlags(flags);
  const agent = await Agent.create(config, {
    entrypoint: "print",
    persist: false,
    permissionMode: flags.permissionMode,
    allowedTools: flags.allowedTools?.flatMap(splitRules),
    disallowedTools: flags.disallowedTools?.flatMap(splitRules),
    addDirectories: flags.addDir,
  });
  for (const warning of config.warnings) complain(warning);
  if (config.trust.pending.length > 0) {
    complain("This project is not trusted, so its allow rules do not count. Run `rein trust`, or add --trust.");
  }
  return agent;
}
