import type { Agent } from "@rein/agent/agent";
import { type HookSource, type JsonObject, UserError } from "@rein/core";
import type { HookCallback } from "@rein/hooks/handler";
import { readHooks } from "@rein/hooks/read-hooks";
import { listOutputStyles } from "@rein/prompt/output-styles";
import { aliasedModels } from "@rein/providers/listing";
import * as z from "zod";
import { version } from "../../../../package.json";
import type { RunFlags } from "../run-flags.ts";
import { type Channel, ClientGone } from "./channel.ts";
import { jsonObject, parse } from "./input.ts";
import { addServers } from "./mcp-controls.ts";

const hookGroup = z.object({
  matcher: z.string().nullish(),
  hookCallbackIds: z.array(z.string()),
  timeout: z.number().nullish(),
  onFailure: z.string().nullish(),
});

const initializeSchema = z.object({
  hooks: z.record(z.string(), z.array(hookGroup)).nullish(),
  sdkMcpServers: z.array(z.string()).nullish(),
  sdkMcpServerConfigs: z.record(z.string(), jsonObject).nullish(),
  mcpServers: jsonObject.nullish(),
  systemPrompt: z.union([z.string(), z.array(z.string())]).nullish(),
  appendSystemPrompt: z.string().nullish(),
  agents: jsonObject.nullish(),
  jsonSchema: jsonObject.nullish(),
  settings: jsonObject.nullish(),
  plugins: z.array(z.object({ path: z.string(), skipMcpDiscovery: z.boolean().optional() })).nullish(),
  title: z.string().nullish(),
  forwardSubagentText: z.boolean().nullish(),
  perTaskStopAffordance: z.boolean().nullish(),
  skills: z.array(z.string()).nullish(),
  toolAliases: jsonObject.nullish(),
  planModeInstructions: z.string().nullish(),
});

export type Initialize = z.infer<typeof initializeSchema>;

/** Marks where a client's system prompt stops being cacheable; rein caches the whole of it. */
const PROMPT_BOUNDARY = "__SYSTEM_PROMPT_DYNAMIC_BOUNDARY__";

export function parseInitialize(request: unknown): Initialize {
  const initialize = parse(initializeSchema, request);
  const unsupported = {
    toolAliases: Object.keys(initialize.toolAliases ?? {}).length,
    planModeInstructions: initialize.planModeInstructions,
    skipMcpDiscovery: initialize.plugins?.some((plugin) => plugin.skipMcpDiscovery),
  };
  for (const [name, value] of Object.entries(unsupported)) {
    if (value) throw new UserError(`The ${name} option is not supported. Leave it out.`);
  }
  return initialize;
}

/** Most of `initialize` is flags that were too long or too secret for the command line. */
export function withInitialize(flags: RunFlags, initialize: Initialize): RunFlags {
  const { systemPrompt, mcpServers, settings, plugins } = initialize;
  const promptParts = typeof systemPrompt === "string" ? [systemPrompt] : systemPrompt;
  if (settings && flags.settings) throw new UserError("Settings came in --settings and in initialize. Send them once.");
  return {
    ...flags,
    systemPrompt: promptParts?.filter((part) => part !== PROMPT_BOUNDARY).join("\n\n") ?? flags.systemPrompt,
    appendSystemPrompt: initialize.appendSystemPrompt ?? flags.appendSystemPrompt,
    agents: initialize.agents ? { ...flags.agents, ...initialize.agents } : flags.agents,
    jsonSchema: initialize.jsonSchema ?? flags.jsonSchema,
    settings: settings ? JSON.stringify(settings) : flags.settings,
    mcpConfig: mcpServers ? [...(flags.mcpConfig ?? []), JSON.stringify({ mcpServers })] : flags.mcpConfig,
    pluginDir: plugins ? [...(flags.pluginDir ?? []), ...plugins.map(({ path }) => path)] : flags.pluginDir,
    name: flags.name ?? (flags.resume || flags.continue ? undefined : (initialize.title ?? undefined)),
    skills: initialize.skills ?? undefined,
    forwardSubagentText: initialize.forwardSubagentText ?? flags.forwardSubagentText,
  };
}

export function addClientHooks({ hooks }: Initialize, agent: Agent, channel: Channel): void {
  if (!hooks) return;
  const callback =
    (callback_id: string): HookCallback =>
    async (input, signal) => {
      try {
        return await channel.request(
          { subtype: "hook_callback", callback_id, input, tool_use_id: input.tool_use_id },
          signal,
        );
      } catch (error) {
        if (!(error instanceof ClientGone)) throw error;
        // A guard that can no longer be asked must not wave calls through.
        return input.hook_event_name === "PreToolUse" ? { decision: "block", reason: error.message } : {};
      }
    };
  const toGroup = ({ matcher, hookCallbackIds, timeout, onFailure }: z.infer<typeof hookGroup>): JsonObject => ({
    matcher,
    hooks: hookCallbackIds.map((id) => ({
      type: "callback",
      call: callback(id),
      timeout: timeout ?? undefined,
      onFailure: onFailure ?? undefined,
    })),
  });
  const source: HookSource = {
    label: "initialize",
    hooks: Object.fromEntries(Object.entries(hooks).map(([event, groups]) => [event, groups.map(toGroup)])),
  };
  const [unreadable] = readHooks(source).errors;
  if (unreadable) throw new UserError(unreadable);
  agent.runtime.hooks.add(source);
}

export async function addInProcessServers(
  { sdkMcpServers, sdkMcpServerConfigs }: Initialize,
  agent: Agent,
): Promise<void> {
  if (!sdkMcpServers?.length) return;
  const configs = sdkMcpServers.map((name) => [name, { ...sdkMcpServerConfigs?.[name], type: "sdk" }]);
  await addServers(Object.fromEntries(configs), agent);
}

export function initializeResponse(initialize: Initialize, agent: Agent): JsonObject {
  const { config, options, extensions } = agent.runtime;
  const styles = listOutputStyles(config, extensions.outputStyles, () => {});
  const applied = (field: unknown): true | undefined => (field ? true : undefined);
  return {
    commands: agent
      .commands()
      .map(({ name, description, argumentHint = "", aliases }) => ({ name, description, argumentHint, aliases })),
    agents: extensions.agents().map(({ name, description, model }) => ({ name, description, model })),
    models: aliasedModels(config, options).map(({ id, provider, alias = id }) => ({
      value: alias,
      resolvedModel: id,
      displayName: alias,
      description: `${id} from ${provider}`,
    })),
    output_style: config.settings.outputStyle ?? "default",
    available_output_styles: ["default", ...new Set(styles.map(({ name }) => name))],
    account: {},
    claude_code_version: version,
    hook_on_failure_supported: true,
    hooks_applied: applied(initialize.hooks),
    mcp_servers_applied: applied(initialize.mcpServers),
    settings_applied: applied(initialize.settings),
    plugins_applied: applied(initialize.plugins),
  };
}
