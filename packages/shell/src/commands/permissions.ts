import type { Agent } from "@rein/agent/agent";
import { printable } from "@rein/core";
import { requestFrom } from "@rein/permissions/check";
import { formatRule } from "@rein/permissions/rule";
import { listRules } from "@rein/permissions/rule-commands";
import type { Command } from "commander";
import { inspectAgent } from "../inspect-agent.ts";
import { writeLine } from "../output.ts";
import { addRuleFlags, type RuleFlags, ruleOptions } from "../rule-flags.ts";

interface Flags extends RuleFlags {
  json?: boolean;
}

export function register(program: Command): void {
  const permissions = program.command("permissions").description("Inspect the permission rules");

  addRuleFlags(permissions.command("check <call>"))
    .description("Say whether a call such as 'Bash(git push -f)' is allowed, asked about or denied; runs nothing")
    .option("--json", "print the verdict as JSON")
    .action((call: string, flags: Flags) => inspect(flags, (agent) => check(call, agent, flags)));
  addRuleFlags(permissions.command("list"))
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
  return inspectAgent(flags, use, ruleOptions(flags));
}
