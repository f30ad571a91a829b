import type * as acp from "@agentclientprotocol/sdk";
import type { Agent } from "@rein/agent/agent";
import { EFFORTS, type PermissionMode, UserError } from "@rein/core";
import { aliasedModels } from "@rein/providers/listing";

const MODES: Record<PermissionMode, { name: string; description: string }> = {
  default: { name: "Ask", description: "Asks before edits and commands" },
  acceptEdits: { name: "Accept edits", description: "Edits the project's files without asking" },
  plan: { name: "Plan", description: "Reads and proposes, and changes nothing" },
  dontAsk: { name: "Don't ask", description: "Denies whatever would need a question" },
  bypassPermissions: { name: "Bypass permissions", description: "Runs all that no rule denies" },
};

export function modeState({ runtime, session }: Agent): acp.SessionModeState {
  const ids = new Set([...runtime.permissions.modeCycle(), session.mode]);
  return { currentModeId: session.mode, availableModes: [...ids].map((id) => ({ id, ...MODES[id] })) };
}

/** The editor's selectors. One that shows these ignores `modes`, so the mode is here too. */
export function configOptions(agent: Agent): acp.SessionConfigOption[] {
  const { runtime, session } = agent;
  const modes = modeState(agent).availableModes.map(({ id, ...shown }) => ({ value: id, ...shown }));
  const models = new Set([...aliasedModels(runtime.config, runtime.options).map(({ id }) => id), session.model.id]);
  const plain = (values: Iterable<string>): acp.SessionConfigSelectOption[] =>
    Array.from(values, (value) => ({ value, name: value }));
  const selectors = [
    { id: "mode", name: "Mode", category: "mode", currentValue: session.mode, options: modes },
    { id: "model", name: "Model", category: "model", currentValue: session.model.id, options: plain(models) },
    {
      id: "effort",
      name: "Effort",
      category: "thought_level",
      currentValue: session.effort ?? "auto",
      options: plain(["auto", ...EFFORTS]),
    },
  ];
  return selectors.map((selector) => ({ type: "select", ...selector }));
}

export async function setConfigOption(agent: Agent, id: string, value: string): Promise<void> {
  const effort = EFFORTS.find((level) => level === value);
  if (id === "mode") agent.setMode(value);
  else if (id === "model") await agent.setModel(value);
  else if (id === "effort" && (effort || value === "auto")) agent.setEffort(effort);
  else throw new UserError(`"${id}" cannot be set to "${value}". Pick one of the session's options.`);
}
