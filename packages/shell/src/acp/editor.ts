import type * as acp from "@agentclientprotocol/sdk";
import type { Elicitation, ElicitationAnswer } from "@rein/agent/options";
import { isJsonObject } from "@rein/settings";

export interface Choice<Value> {
  name: string;
  kind: acp.PermissionOptionKind;
  value: Value;
}

/** The editor, as one of its sessions reaches it. */
export class Editor {
  constructor(
    readonly sessionId: string,
    readonly capabilities: acp.ClientCapabilities,
    private readonly client: acp.AgentContext,
  ) {}

  show(update: acp.SessionUpdate): void {
    // This fails only once the connection has closed, and that ends the process.
    this.client.notify("session/update", { sessionId: this.sessionId, update }).catch(() => {});
  }

  /** An MCP server's question, if the editor can show that kind. */
  async elicit(question: Elicitation, signal: AbortSignal): Promise<ElicitationAnswer> {
    const { server, mode = "form", url, requestedSchema } = question;
    if (!this.capabilities.elicitation?.[mode]) return { action: "decline" };
    const details = mode === "url" ? { url, elicitationId: crypto.randomUUID() } : { requestedSchema };
    const message = `${server}: ${question.message}`;
    const request: acp.CreateElicitationRequest = { sessionId: this.sessionId, mode, message, ...details };
    const answer = await this.client.request("elicitation/create", request, withdrawnBy(signal));
    if (answer.action !== "accept") return { action: answer.action === "decline" ? "decline" : "cancel" };
    return { action: "accept", content: isJsonObject(answer.content) ? answer.content : undefined };
  }

  /** Undefined when the editor cancels the question, or picks what was not offered. */
  async choose<Value>(
    toolCall: acp.ToolCallUpdate,
    choices: Choice<Value>[],
    signal: AbortSignal,
  ): Promise<Value | undefined> {
    const options = choices.map(({ name, kind }, index) => ({ optionId: `${kind}-${index}`, name, kind }));
    const request: acp.RequestPermissionRequest = { sessionId: this.sessionId, toolCall, options };
    const { outcome } = await this.client.request("session/request_permission", request, withdrawnBy(signal));
    if (outcome.outcome !== "selected") return undefined;
    return choices[options.findIndex(({ optionId }) => optionId === outcome.optionId)]?.value;
  }
}

function withdrawnBy(signal: AbortSignal): acp.SendRequestOptions {
  return { cancellationSignal: signal, stopWaitingOnCancel: true };
}
