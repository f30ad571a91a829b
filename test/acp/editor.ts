import * as acp from "@agentclientprotocol/sdk";
import { onTestFinished } from "vitest";
import { BINARY, killTree, type World } from "../support/index.ts";

type Decide = (request: acp.RequestPermissionRequest) => string | undefined | Promise<string | undefined>;

/** The protocol library's own client, connected to `rein acp`. `decide` picks an option by its kind or name. */
export async function startEditor(world: World, decide: Decide = () => "allow_once") {
  const child = Bun.spawn([BINARY, "acp"], { cwd: world.root, env: world.env, stdin: "pipe", stderr: "inherit" });
  onTestFinished(async () => void (child.exitCode === null && (await killTree(child.pid))));
  const notifications: acp.SessionNotification[] = [];
  const questions: acp.RequestPermissionRequest[] = [];
  const input = new WritableStream<Uint8Array>({
    async write(chunk) {
      await child.stdin.write(chunk);
      await child.stdin.flush();
    },
  });
  const { agent } = acp
    .client({ name: "test" })
    .onNotification("session/update", ({ params }) => void notifications.push(params))
    .onRequest("session/request_permission", async ({ params }) => {
      questions.push(params);
      const wanted = await decide(params);
      const option = params.options.find(({ kind, name }) => kind === wanted || name === wanted);
      return { outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" } };
    })
    .onRequest("elicitation/create", ({ params }) => ({
      action: "accept",
      content: { name: `asked ${params.message}` },
    }))
    .connect(acp.ndJsonStream(input, child.stdout));
  const hello = await agent.request("initialize", {
    protocolVersion: acp.PROTOCOL_VERSION,
    clientCapabilities: { elicitation: { form: {} } },
  });

  const updates = <Kind extends acp.SessionUpdate["sessionUpdate"]>(kind: Kind, sessionId?: string) =>
    notifications
      .filter((one) => one.update.sessionUpdate === kind && one.sessionId === (sessionId ?? one.sessionId))
      .map(({ update }) => update as acp.SessionUpdate & { sessionUpdate: Kind });

  return {
    agent,
    hello,
    questions,
    notifications,
    updates,
    said: (sessionId?: string) =>
      updates("agent_message_chunk", sessionId)
        .map(({ content }) => (content.type === "text" ? content.text : ""))
        .join(""),
    open: (fields: Partial<acp.NewSessionRequest> = {}) =>
      agent.request("session/new", { cwd: world.project, mcpServers: [], ...fields }),
    async prompt(sessionId: string, content: string | acp.ContentBlock[]) {
      const prompt: acp.ContentBlock[] = typeof content === "string" ? [{ type: "text", text: content }] : content;
      return (await agent.request("session/prompt", { sessionId, prompt })).stopReason;
    },
    async quit() {
      await child.stdin.end();
      return child.exited;
    },
  };
}
