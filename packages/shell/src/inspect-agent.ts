import { Agent } from "@rein/agent/agent";
import type { AgentOptions } from "@rein/agent/options";
import { describeItems } from "@rein/settings";
import { type ConfigFlags, configFromFlags } from "./config-flags.ts";
import { complain } from "./output.ts";

/** Lends a subcommand an agent that has not started and keeps no transcript. */
export async function inspectAgent(
  flags: ConfigFlags,
  inspect: (agent: Agent) => unknown,
  options: Partial<AgentOptions> = {},
): Promise<void> {
  const config = await configFromFlags(flags);
  const agent = await Agent.create(config, { ...options, entrypoint: "print", persist: false });
  try {
    await inspect(agent);
  } finally {
    await agent.close();
  }
  for (const warning of config.warnings) complain(`rein: ${warning}`);
  if (config.trust.pending.length === 0) return;
  complain(`rein: Left out until you run \`rein trust\` or pass --trust:\n${describeItems(config.trust.pending)}`);
}
