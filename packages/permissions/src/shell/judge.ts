import type { FileRules } from "../file-rules.ts";
import { matchesPhrase, type Rule } from "../rule.ts";
import { type Assessment, ask, byRule } from "../verdicts.ts";
import type { ShellServices } from "./assess.ts";

export async function judgeCommand(
  command: string,
  { rules }: FileRules,
  _services: ShellServices,
): Promise<Assessment> {
  const covers = (rule: Rule): boolean => rule.tool === "Bash" && matchesPhrase(rule.content ?? "*", command);
  const restricting = [...rules.deny, ...rules.ask].find(covers);
  const allowing = /^[\w ./=-]+$/.test(command) ? rules.allow.find(covers) : undefined;
  return {
    restriction: restricting && byRule(restricting, command),
    permission: () => (allowing ? byRule(allowing, command) : ask("No rule allows this command.")),
    hookMayAllow: () => true,
  };
}

export function mayRun(_rule: Rule, _command: string, _files: FileRules): boolean {
  return true;
}
