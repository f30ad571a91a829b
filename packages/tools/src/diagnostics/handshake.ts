import { basename, resolve } from "node:path";
import { Readable, Writable } from "node:stream";
import { isJsonObject } from "@rein/settings";
import {
  ConfigurationRequest,
  createProtocolConnection,
  DidChangeConfigurationNotification,
  InitializedNotification,
  InitializeRequest,
  type ProtocolConnection,
  RegistrationRequest,
  type ServerCapabilities,
  StreamMessageReader,
  StreamMessageWriter,
  WorkDoneProgressCreateRequest,
  WorkspaceFoldersRequest,
} from "vscode-languageserver-protocol/node";
import type { ServerProcess } from "../server-processes.ts";
import type { Declaration } from "./declaration.ts";

export function connectTo(child: ServerProcess): ProtocolConnection {
  const input = new Writable({
    write(chunk: Buffer, _encoding, done) {
      child.write(chunk);
      done();
    },
  });
  return createProtocolConnection(new StreamMessageReader(Readable.from(child.stdout)), new StreamMessageWriter(input));
}

export async function shakeHands(
  connection: ProtocolConnection,
  { workspaceFolder = "", initializationOptions, settings }: Declaration,
  cwd: string,
): Promise<ServerCapabilities> {
  const root = resolve(cwd, workspaceFolder);
  const folder = { uri: Bun.pathToFileURL(root).href, name: basename(root) };
  const settingsAt = (section: string | undefined): unknown =>
    (section?.split(".") ?? []).reduce((value, key) => (isJsonObject(value) ? value[key] : undefined), settings) ??
    null;

  connection.onRequest(ConfigurationRequest.type, ({ items }) => items.map(({ section }) => settingsAt(section)));
  connection.onRequest(WorkspaceFoldersRequest.type, () => [folder]);
  connection.onRequest(RegistrationRequest.type, () => {});
  connection.onRequest(WorkDoneProgressCreateRequest.type, () => {});
  connection.listen();
  const { capabilities } = await connection.sendRequest(InitializeRequest.type, {
    processId: process.pid,
    clientInfo: { name: "rein" },
    rootUri: folder.uri,
    workspaceFolders: [folder],
    initializationOptions,
    capabilities: {
      workspace: { configuration: true, workspaceFolders: true },
      textDocument: {
        synchronization: { didSave: true },
        publishDiagnostics: { versionSupport: true },
        diagnostic: {},
      },
    },
  });
  await connection.sendNotification(InitializedNotification.type, {});
  await connection.sendNotification(DidChangeConfigurationNotification.type, { settings: settings ?? {} });
  return capabilities;
}
