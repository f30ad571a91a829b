import { resolve } from "node:path";
import type { AgentOptions } from "@rein/agent/options";
import { splitRules, type Thinking, UserError } from "@rein/core";
import { readTextFile } from "@rein/settings";
import { ruleOptions } from "./rule-flags.ts";
import type { RunFlags } from "./run-flags.ts";

export function agentOptions(flags: RunFlags, entrypoint: AgentOptions["entrypoint"]): AgentOptions {
  const tools = flags.tools?.flatMap(splitRules);
  const appended = [flags.appendSystemPrompt, promptFile(flags.appendSystemPromptFile)].filter(Boolean);
  return {
    entrypoint,
    model: flags.model,
    fallbackModels: flags.fallbackModel === undefined ? undefined : splitRules(flags.fallbackModel),
    effort: flags.effort,
    thinking: thinkingOf(flags),
    betas: flags.betas?.flatMap(splitRules),
    profile: flags.profile,
    dumpRequests: flags.dumpRequests && resolve(flags.dumpRequests),
    systemPrompt: flags.systemPrompt ?? promptFile(flags.systemPromptFile),
    appendSystemPrompt: appended.join("\n\n") || undefined,
    tools: tools?.includes("default") ? undefined : tools?.map((name) => (name === "Task" ? "Agent" : name)),
    jsonSchema: flags.jsonSchema,
    ...ruleOptions(flags),
    permissionMode: flags.dangerouslySkipPermissions ? "bypassPermissions" : flags.permissionMode,
    allowBypass: flags.dangerouslySkipPermissions || flags.allowDangerouslySkipPermissions,
    sandbox: flags.sandbox,
    maxTurns: flags.maxTurns,
    maxBudgetUsd: flags.maxBudgetUsd,
    taskBudget: flags.taskBudget,
    continue: flags.continue,
    resume: flags.resume === true ? undefined : flags.resume,
    forkSession: flags.forkSession,
    sessionId: flags.sessionId,
    name: flags.name,
    persist: flags.sessionPersistence,
    mcpConfigs: flags.mcpConfig,
    strictMcpConfig: flags.strictMcpConfig,
    pluginDirectories: flags.pluginDir?.map((directory) => resolve(directory)),
    agents: flags.agents,
    agent: flags.agent,
    setup: flags.maintenance ? "maintenance" : flags.init || flags.initOnly ? "init" : undefined,
    skills: flags.skills,
    disableSlashCommands: flags.disableSlashCommands,
  };
}

function thinkingOf({ thinking, maxThinkingTokens: budgetTokens }: RunFlags): Thinking | undefined {
  if (thinking === "disabled" || budgetTokens === 0) return { type: "disabled" };
  return budgetTokens ? { type: "enabled", budgetTokens } : thinking && { type: thinking };
}

function promptFile(path: string | undefined): string | undefined {
  if (path === undefined) return undefined;
  const text = readTextFile(path);
  if (text === undefined) throw new UserError(`The prompt file ${resolve(path)} does not exist. Check the path.`);
  return text;
}
