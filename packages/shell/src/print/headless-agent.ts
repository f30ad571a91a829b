import { Agent } from "@rein/agent/agent";
import type { Host } from "@rein/agent/options";
import { UserError } from "@rein/core";
import { type Config, requireTrust } from "@rein/settings";
import { agentOptions } from "../agent-options.ts";
import { exitAfterClosing } from "../exit.ts";
import { onLostOutput } from "../output.ts";
import type { RunFlags } from "../run-flags.ts";

/** The agent of a run without a screen. `client` answers the questions that the flags send to it. */
export async function createHeadlessAgent(config: Config, flags: RunFlags, client: Host = {}): Promise<Agent> {
  requireTrust(config);
  const options = agentOptions(flags, "print");
  const host: Host = { elicit: client.elicit };
  const answerer = flags.permissionPrompts === "none" ? undefined : flags.permissionPromptTool;
  if (answerer === "stdio") host.requestPermission = client.requestPermission;
  else if (answerer) {
    const { askTool } = await import("../sdk/permission-questions.ts");
    host.requestPermission = (question, signal) => askTool(answerer, agent, question, signal);
    // The model must not be the one who calls it.
    options.disallowedTools = [...(options.disallowedTools ?? []), answerer];
  }
  const agent = await Agent.create(config, options, host);
  onLostOutput((status) => void exitAfterClosing(agent, status));
  if (flags.resumeSessionAt) dropAfter(flags.resumeSessionAt, agent);
  return agent;
}

function dropAfter(uuid: string, agent: Agent): void {
  const history = agent.session.transcript.history();
  const index = history.findIndex((entry) => entry.uuid === uuid);
  if (index < 0) {
    throw new UserError(`The conversation has no message ${uuid}. Give the uuid of a reply's last assistant line.`);
  }
  const next = history.slice(index + 1).find((entry) => entry.type !== "state");
  if (next) agent.rewind(next.uuid);
}
