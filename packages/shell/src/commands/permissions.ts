import type { Agent } from "@rein/agent/agent";
import { printable, splitRules } from "@rein/core";
import { requestFrom } from "@rein/permissions/check";
import { formatRule } from "@rein/permissions/rule";
import { listRules } from "@rein/permissions/rule-commands";
import type { Command } from "commander";
import { addConfigFlags, type ConfigFlags } from "../config-flags.ts";
import { inspectAgent } from "../inspect-agent.ts";
import { writeLine } from "../output.ts";

interface Flags extends ConfigFlags {
  permissionMode?: string;
  allowedTools?: string[];
  disallowedTools?: string[];
  addDir?: string[];
  json?: boolean;
}

export function register(program: Command): void {
  const permissions = program.command("permissions").description("Inspect the permission rules");
  const withFlags = (command: Command): Command =>
    addConfigFlags(command)
      .option("--permission-mode <mode>", "the mode to judge in")
      .option("--allowedTools, --allowed-tools <rules...>", "more allow rules")
      .option("--disallowedTools, --disallowed-tools <rules...>", "more deny rules")
      .option("--add-dir <directories...>", "more working directories");

  withFlags(permissions.command("check <call>"))
    .description("Say whether a call such as 'Bash(git push -f)' is allowed, asked about or denied; runs nothing")
    .option("--json", "print the verdict as JSON")
    .action((call: string, flags: Flags) => inspect(flags, (agent) => check(call, agent, flags)));
  withFlags(permissions.command("list"))
    .description("List the rules in force, with their sources")
    .action((flags: Flags) =>
      inspect(flags, ({ runtime, session }) => writeLine(printable(listRules(runtime.permissions.policy, session)))),
    );
}

async function check(call: string, { runtime, session }: Agent, flags: Flags): Promise<void> {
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

/** The verdict comes from the same code as in a run. */
function inspect(flags: Flags, use: (agent: Agent) => unknown): Promise<void> {
  return inspectAgent(flags, use, {
    permissionMode: flags.permissionMode,
    allowedTools: flags.allowedTools?.flatMap(splitRules),
    disallowedTools: flags.disallowedTools?.flatMap(splitRules),
    addDirectories: flags.addDir,
  });
}
