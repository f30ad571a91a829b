import { EFFORTS, type Effort, type Thinking, UserError } from "@rein/core";
import type { Config } from "@rein/settings";

export function configuredEffort({ env, settings }: Config): Effort | undefined {
  const level = (env.CLAUDE_CODE_EFFORT_LEVEL || settings.effortLevel)?.trim().toLowerCase();
  if (!level || level === "auto") return undefined;
  const effort = EFFORTS.find((each) => each === level);
  if (effort) return effort;
  const source = env.CLAUDE_CODE_EFFORT_LEVEL ? "CLAUDE_CODE_EFFORT_LEVEL" : '"effortLevel" in settings';
  throw new UserError(`${source} is "${level}". Use ${EFFORTS.join(", ")} or auto.`);
}

export function configuredThinking({ env, settings }: Config): Thinking | undefined {
  const budget = env.MAX_THINKING_TOKENS?.trim();
  if (!budget) return settings.alwaysThinkingEnabled === false ? { type: "disabled" } : undefined;
  if (!/^\d+$/.test(budget))
    throw new UserError(`MAX_THINKING_TOKENS is "${budget}". Give a whole number, or 0 for none.`);
  return Number(budget) === 0 ? { type: "disabled" } : { type: "enabled", budgetTokens: Number(budget) };
}

/** The highest of `offered` that does not exceed `wanted`. */
export function fitEffort(wanted: Effort | undefined, offered: readonly Effort[]): Effort | undefined {
  return wanted && offered.findLast((effort) => EFFORTS.indexOf(effort) <= EFFORTS.indexOf(wanted));
}
