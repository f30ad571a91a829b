import type * as acp from "@agentclientprotocol/sdk";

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

  /** Undefined when the editor cancels the question, or picks what was not offered. */
  async choose<Value>(
    toolCall: acp.ToolCallUpdate,
    choices: Choice<Value>[],
    signal: AbortSignal,
  ): Promise<Value | undefined> {
    const options = choices.map(({ name, kind }, index) => ({ optionId: `${kind}-${index}`, name, kind }));
    const request: acp.RequestPermissionRequest = { sessionId: this.sessionId, toolCall, options };
    const withdrawal = { cancellationSignal: signal, stopWaitingOnCancel: true };
    const { outcome } = await this.client.request("session/request_permission", request, withdrawal);
    if (outcome.outcome !== "selected") return undefined;
    return choices[options.findIndex(({ optionId }) => optionId === outcome.optionId)]?.value;
  }
}
