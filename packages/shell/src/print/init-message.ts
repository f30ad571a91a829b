import type { Agent } from "@rein/agent/agent";
import { availableTools } from "@rein/agent/toolbox";
import type { JsonObject } from "@rein/core";
import { credentialStatus } from "@rein/providers/credentials";
import { version } from "../../../../package.json";
import { systemMessage, wireToolName } from "./wire.ts";

/** Opens each turn of a stream. */
export function initMessage(agent: Agent): JsonObject {
  const { session, runtime } = agent;
  const { config, options, extensions } = runtime;
  const servers = runtime.mcp.status();
  return systemMessage("init", {
    cwd: session.cwd,
    model: session.model.id,
    effort: session.effort,
    betas: options.betas,
    permissionMode: session.mode,
    tools: availableTools(runtime, session).map((tool) => wireToolName(tool.name)),
    mcp_servers: servers.map(({ name, status }) => ({ name, status })),
    mcp_server_errors: unlessEmpty(
      servers.flatMap(({ name, status, error }) => (error ? { name, type: status, message: error } : [])),
    ),
    slash_commands: agent.commands().map((command) => command.name),
    skills: extensions.skills.map((skill) => skill.name),
    agents: extensions.agents().map((definition) => definition.name),
    plugins: extensions.plugins.map(({ name, root, version }) => ({ name, path: root, version })),
    plugin_errors: unlessEmpty(extensions.problems.filter(({ plugin, type }) => plugin && type === "error")),
    output_style: config.settings.outputStyle ?? "default",
    apiKeySource: credentialStatus(config, { model: session.model.id, profile: options.profile }).source,
    claude_code_version: version,
    capabilities: ["interrupt_receipt_v1", "interrupt_cancel_queued_v1"],
  });
}

/** Scripts test for the presence of these keys. */
function unlessEmpty<Item>(items: Item[]): Item[] | undefined {
  return items.length > 0 ? items : undefined;
}
