import { isAbsolute } from "node:path";
import * as acp from "@agentclientprotocol/sdk";
import { messageOf, UserError } from "@rein/core";
import { listSessions } from "@rein/sessions/store";
import { statIfPresent } from "@rein/settings";
import { version } from "../../../../package.json";
import { agentOptions } from "../agent-options.ts";
import { configFromFlags } from "../config-flags.ts";
import { complain } from "../output.ts";
import type { RunFlags } from "../run-flags.ts";
import { configOptions, setConfigOption } from "./choices.ts";
import { Editor } from "./editor.ts";
import { EditorSession } from "./session.ts";

type OpenRequest = Pick<acp.ResumeSessionRequest, "cwd" | "additionalDirectories" | "mcpServers">;

const INTERNAL_ERROR = -32603;

const CAPABILITIES: acp.AgentCapabilities = {
  loadSession: true,
  promptCapabilities: { image: true, embeddedContext: true },
  mcpCapabilities: { http: true, sse: true },
  sessionCapabilities: { list: {}, resume: {}, close: {}, additionalDirectories: {} },
};

/** `rein acp`: serves one editor, with any number of sessions, until it closes the connection. */
export async function serveEditor(flags: RunFlags): Promise<never> {
  const sessions = new Map<string, EditorSession>();
  let capabilities: acp.ClientCapabilities = {};

  function find(sessionId: string): EditorSession {
    const session = sessions.get(sessionId);
    if (!session) throw new UserError(`The session ${sessionId} is not open. Load it, or start a new one.`);
    return session;
  }

  async function close(sessionId: string): Promise<void> {
    const session = sessions.get(sessionId);
    sessions.delete(sessionId);
    await session?.close();
  }

  async function open(
    sessionId: string,
    isNew: boolean,
    request: OpenRequest,
    client: acp.AgentContext,
  ): Promise<EditorSession> {
    const { cwd, additionalDirectories = [], mcpServers = [] } = request;
    checkDirectory(cwd);
    await close(sessionId);
    const options = agentOptions(
      {
        ...flags,
        ...(isNew ? { sessionId } : { resume: sessionId }),
        addDir: [...(flags.addDir ?? []), ...additionalDirectories],
        mcpConfig: [...(flags.mcpConfig ?? []), ...(mcpServers.length > 0 ? [mcpConfig(mcpServers)] : [])],
      },
      "acp",
    );
    const session = await EditorSession.open({
      cwd,
      flags,
      options,
      editor: new Editor(sessionId, capabilities, client),
    });
    sessions.set(sessionId, session);
    // After the response: editors drop updates for a session that they do not know yet.
    setTimeout(() => sessions.get(sessionId) === session && session.announce());
    return session;
  }

  async function list({ cwd }: acp.ListSessionsRequest): Promise<acp.ListSessionsResponse> {
    const directory = cwd ?? process.cwd();
    checkDirectory(directory);
    const summaries = listSessions(await configFromFlags(flags, directory), { allProjects: false });
    return {
      sessions: summaries.map(({ id, title, firstPrompt, mtime }) => ({
        sessionId: id,
        cwd: directory,
        title: title ?? firstPrompt,
        updatedAt: new Date(mtime).toISOString(),
      })),
    };
  }

  const app = acp
    .agent({ name: "rein" })
    .onRequest("initialize", ({ params }) => {
      capabilities = params.clientCapabilities ?? {};
      return {
        protocolVersion: acp.PROTOCOL_VERSION,
        agentCapabilities: CAPABILITIES,
        agentInfo: { name: "rein", version },
      };
    })
    .onNotification("session/cancel", ({ params }) => sessions.get(params.sessionId)?.cancel());

  /** Editors show an error's message, and the library would put "Internal error" there. */
  function handle<Method extends acp.AgentRequestMethod>(
    method: Method,
    handler: acp.AgentRequestHandlersByMethod[Method],
  ): void {
    const explained = (context: never): Promise<unknown> =>
      Promise.try<unknown, []>(() => handler(context)).catch((error) => {
        throw new acp.RequestError(INTERNAL_ERROR, messageOf(error));
      });
    app.onRequest(method, explained as typeof handler);
  }

  handle("session/new", async ({ params, client }) => {
    const sessionId = crypto.randomUUID();
    return { sessionId, ...(await open(sessionId, true, params, client)).describe() };
  });
  handle("session/load", async ({ params, client }) => {
    const session = await open(params.sessionId, false, params, client);
    session.replay();
    return session.describe();
  });
  handle("session/resume", async ({ params, client }) =>
    (await open(params.sessionId, false, params, client)).describe(),
  );
  handle("session/list", ({ params }) => list(params));
  handle("session/close", ({ params }) => close(params.sessionId));
  handle("session/prompt", async ({ params }) => ({ stopReason: await find(params.sessionId).prompt(params.prompt) }));
  handle("session/set_mode", ({ params }) => find(params.sessionId).agent.setMode(params.modeId));
  handle("session/set_config_option", async ({ params }) => {
    const { agent } = find(params.sessionId);
    await setConfigOption(agent, params.configId, String(params.value));
    return { configOptions: configOptions(agent) };
  });

  const stdout = Bun.stdout.writer();
  const output = new WritableStream<Uint8Array>({
    async write(chunk) {
      await stdout.write(chunk);
      await stdout.flush();
    },
  });
  const connection = app.connect(acp.ndJsonStream(output, Bun.stdin.stream()));
  let status = await Promise.race([connection.closed.then(() => 0), endingSignal()]);
  // The library closes the connection over this, and tells nobody.
  if (connection.signal.reason instanceof acp.MessageTooLargeError) {
    complain(`rein: ${connection.signal.reason.message}. Name large files instead of attaching them.`);
    status = 1;
  }
  for (const closed of await Promise.allSettled([...sessions.keys()].map(close))) {
    if (closed.status === "rejected") complain(`rein: ${messageOf(closed.reason)}`);
  }
  process.exit(status);
}

function endingSignal(): Promise<number> {
  return new Promise((resolve) => {
    for (const [signal, status] of Object.entries({ SIGHUP: 129, SIGINT: 130, SIGTERM: 143 })) {
      process.once(signal, () => resolve(status));
    }
  });
}

function checkDirectory(cwd: string): void {
  if (isAbsolute(cwd) && statIfPresent(cwd)?.isDirectory()) return;
  throw new UserError(`${cwd} is not the absolute path of a directory. Open a project folder in the editor.`);
}

/** The editor's servers, as `--mcp-config` takes them. */
function mcpConfig(servers: acp.McpServer[]): string {
  const record = (pairs: { name: string; value: string }[]): Record<string, string> =>
    Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
  const entries = servers.map((server) => [
    server.name,
    "command" in server
      ? { command: server.command, args: server.args, env: record(server.env) }
      : { type: server.type, url: server.url, headers: record(server.headers) },
  ]);
  return JSON.stringify({ mcpServers: Object.fromEntries(entries) });
}
