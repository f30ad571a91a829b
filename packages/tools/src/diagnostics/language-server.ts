import { abortable, UserError } from "@rein/core";
import { type Config, realPath } from "@rein/settings";
import {
  type Diagnostic,
  DiagnosticSeverity,
  DidChangeTextDocumentNotification,
  DidCloseTextDocumentNotification,
  DidOpenTextDocumentNotification,
  DidSaveTextDocumentNotification,
  DocumentDiagnosticRequest,
  ExitNotification,
  type ProtocolConnection,
  PublishDiagnosticsNotification,
  type PublishDiagnosticsParams,
  type ServerCapabilities,
  ShutdownRequest,
} from "vscode-languageserver-protocol/node";
import type { ServerProcess } from "../server-processes.ts";
import { type Declaration, languageOf } from "./declaration.ts";
import { connectTo, shakeHands } from "./handshake.ts";

interface OpenDocument {
  uri: string;
  text: string;
  version: number;
  errors: Diagnostic[];
  /** Settles when the server has pushed a report on this version. */
  reported: PromiseWithResolvers<void>;
}

/** One running language server, and the errors that it has found in the files that it was shown. */
export class LanguageServer {
  readonly documents = new Map<string, OpenDocument>();
  /** Rejects, with the cause, when the process ends. */
  readonly gone: Promise<never>;
  private readonly connection: ProtocolConnection;
  private capabilities: ServerCapabilities = {};

  constructor(
    private readonly declaration: Declaration,
    readonly child: ServerProcess,
    private readonly config: Config,
    private readonly onReport: () => void,
  ) {
    this.connection = connectTo(child);
    this.connection.onNotification(PublishDiagnosticsNotification.type, (report) => this.take(report));
    this.gone = child.ended.then((how) => Promise.reject(new UserError(how)));
    this.gone.catch(() => this.connection.dispose());
  }

  async start(): Promise<void> {
    const { declaration, config } = this;
    const timeoutMs = declaration.startupTimeout ?? config.limits.languageServerStartTimeoutMs;
    const timeout = AbortSignal.timeout(timeoutMs);
    this.capabilities = await abortable(shakeHands(this.connection, declaration, config.cwd), timeout).catch(
      (error) => {
        throw timeout.aborted ? new UserError(`It did not start within ${timeoutMs} ms.`) : error;
      },
    );
  }

  /** Asks it to save its state and leave. One that is too slow is left to whoever ends the process. */
  async shutDown(): Promise<void> {
    const { connection, declaration, config } = this;
    const leave = async (): Promise<void> => {
      await connection.sendRequest(ShutdownRequest.type);
      await connection.sendNotification(ExitNotification.type);
    };
    const timeout = AbortSignal.timeout(declaration.shutdownTimeout ?? config.limits.serverExitWaitMs);
    await abortable(Promise.race([leave(), this.gone]), timeout).catch(() => {});
  }

  /** Tells the server what a file holds now. Undefined means that it is gone. */
  async show(path: string, text: string | undefined): Promise<void> {
    const { connection, documents } = this;
    const before = documents.get(path);
    if (before?.text === text) return;
    const uri = Bun.pathToFileURL(path).href;
    if (text === undefined) {
      documents.delete(path);
      return connection.sendNotification(DidCloseTextDocumentNotification.type, { textDocument: { uri } });
    }
    const version = (before?.version ?? 0) + 1;
    documents.set(path, { uri, text, version, errors: before?.errors ?? [], reported: Promise.withResolvers() });
    if (!before) {
      const textDocument = { uri, version, text, languageId: languageOf(this.declaration, path) ?? "" };
      return connection.sendNotification(DidOpenTextDocumentNotification.type, { textDocument });
    }
    const change = { textDocument: { uri, version }, contentChanges: [{ text }] };
    await connection.sendNotification(DidChangeTextDocumentNotification.type, change);
    await connection.sendNotification(DidSaveTextDocumentNotification.type, { textDocument: { uri }, text });
  }

  /** Resolves when the server has reported on this file as it was last shown, or after `waitMs`. */
  async reportOn(path: string, waitMs: number): Promise<void> {
    const reports: Promise<unknown> = this.capabilities.diagnosticProvider
      ? Promise.allSettled([...this.documents.values()].map((document) => this.pull(document)))
      : Promise.resolve(this.documents.get(path)?.reported.promise).then(() =>
          Bun.sleep(this.config.limits.diagnosticsSettleMs),
        );
    await abortable(reports, AbortSignal.timeout(waitMs)).catch(() => {});
  }

  private async pull({ uri, version }: OpenDocument): Promise<void> {
    const report = await this.connection.sendRequest(DocumentDiagnosticRequest.type, { textDocument: { uri } });
    if (report.kind === "full") this.take({ uri, version, diagnostics: report.items });
  }

  private take({ uri, version, diagnostics }: PublishDiagnosticsParams): void {
    const path = Bun.fileURLToPath(uri);
    const document = this.documents.get(path) ?? this.documents.get(realPath(path));
    if (!document || (version ?? document.version) < document.version) return;
    document.errors = diagnostics.filter(
      ({ severity }) => (severity ?? DiagnosticSeverity.Error) === DiagnosticSeverity.Error,
    );
    document.reported.resolve();
    this.onReport();
  }
}
