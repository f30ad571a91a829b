import { dirname } from "node:path";
import { type Effort, UserError } from "@rein/core";
import type { Config } from "@rein/settings";
import { isApproved, untrustedMessage } from "../catalogue.ts";
import * as fields from "../fields.ts";
import type { Skill } from "../types.ts";
import { fillVariables, textVariables } from "../variables.ts";
import { quoteAfter } from "./arguments.ts";

export interface SkillFile {
  body: string;
  directory: string;
  variables: Record<string, string>;
  argumentNames: string[];
  allowedTools: string[];
  disallowedTools: string[];
  hooks?: unknown;
  model?: string;
  effort?: Effort;
  /** Set when it runs as a subagent. */
  fork?: { agent?: string; background: boolean };
}

/** Reads a skill as it is now, so that an edit counts at once. Throws UserError if the edit needs trust. */
export function readSkill(config: Config, { path, origin, plugin }: Skill): SkillFile {
  const { data, body } = fields.readDefinition(config, path);
  if (!isApproved(config, path, origin)) throw new UserError(untrustedMessage(path));
  const directory = dirname(path);
  const variables = { ...textVariables(config, plugin), CLAUDE_SKILL_DIR: directory };
  const rules = (key: string): string[] => (fields.list(data[key]) ?? []).map((rule) => fillRule(rule, variables));
  const fork = { agent: fields.text(data.agent), background: fields.flag(data.background) === true };
  return {
    body,
    directory,
    variables,
    argumentNames: fields.list(data.arguments) ?? [],
    allowedTools: rules("allowed-tools"),
    disallowedTools: rules("disallowed-tools"),
    hooks: data.hooks ?? undefined,
    model: fields.model(data.model, () => {}),
    effort: fields.effort(data.effort),
    fork: data.context === "fork" ? fork : undefined,
  };
}

/** A Bash rule spells a path as the skill's own commands do, or it would miss them when the path has a space. */
function fillRule(rule: string, variables: Record<string, string>): string {
  if (!rule.startsWith("Bash(")) return fillVariables(rule, variables);
  return rule.split(/(\$\{[\w.-]+\})/).reduce((filled, part) => {
    const value = fillVariables(part, variables);
    return filled + (value === part ? part : quoteAfter(filled, value, [value]));
  });
}
