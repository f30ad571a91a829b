import { abortable, messageOf, oneLine, type Session } from "@rein/core";
import { type Config, readTextFile } from "@rein/settings";
import type { Diagnostic } from "vscode-languageserver-protocol";
import type { ServerProcesses } from "../server-processes.ts";
import type { Declaration } from "./declaration.ts";
import { LanguageServer } from "./language-server.ts";

export interface NewError {
  path: string;
  line: number;
  column: number;
  message: string;
}

interface EditedFile {
  editor: Session;
  /** The errors that are no news: those from before the first edit, and those already told. */
  known?: Diagnostic[];
}

const MESSAGE_CHARS = 500;

/** Undefined for a file that is missing, or too large to check. */
export function sourceOf(path: string): string | undefined {
  try {
    return readTextFile(path);
  } catch {
    return undefined;
  }
}

/** Follows the edits to one language's files, and works out which errors they brought. */
export class Checker {
  private readonly files = new Map<string, EditedFile>();
  /** The conversations that may have news. */
  private readonly untold = new Set<Session>();
  private readonly waiting = new Map<Session, Promise<void>>();
  private server?: LanguageServer;
  private starts = 0;
  private warm = false;
  private givenUp = false;
  private work: Promise<void> = Promise.resolve();

  constructor(
    readonly declaration: Declaration,
    private readonly processes: ServerProcesses,
    private readonly config: Config,
  ) {}

  /** `before` is what the file held ahead of this edit. */
  edited(path: string, before: string | undefined, editor: Session): void {
    this.files.set(path, { ...this.files.get(path), editor });
    this.work = this.work
      .then(() => this.checkOrRestart(path, before))
      .catch((error) => {
        const cause = oneLine(messageOf(error), MESSAGE_CHARS);
        const text = `The language server ${this.declaration.name} is not checking edits. ${cause}`;
        editor.emit({ type: "notice", level: "warning", text });
      });
    this.waiting.set(editor, this.work);
  }

  /** From now on a server that ends stays ended. */
  async retire(): Promise<void> {
    this.givenUp = true;
    await this.server?.shutDown();
  }

  /** Waits a little for the reports on `session`'s edits, and gives the errors that it has not been told of. */
  async news(session: Session, signal: AbortSignal): Promise<NewError[]> {
    const { diagnosticsFirstWaitMs, diagnosticsWaitMs } = this.config.limits;
    const work = this.waiting.get(session);
    this.waiting.delete(session);
    if (work) {
      const timeout = AbortSignal.timeout(this.warm ? diagnosticsWaitMs : diagnosticsFirstWaitMs);
      await abortable(work, AbortSignal.any([signal, timeout])).catch(() => signal.throwIfAborted());
    }
    if (!this.untold.delete(session)) return [];
    return [...this.files].flatMap(([path, file]) => {
      const errors = this.server?.documents.get(path)?.errors;
      if (file.editor !== session || !file.known || !errors) return [];
      const fresh = without(errors, file.known);
      file.known = errors;
      return fresh.map(({ range: { start }, ...rest }) => {
        const message = oneLine(textOf(rest), MESSAGE_CHARS);
        return { path, line: start.line + 1, column: start.character + 1, message };
      });
    });
  }

  private async checkOrRestart(path: string, before: string | undefined): Promise<void> {
    const { restartOnCrash, maxRestarts = this.config.limits.languageServerMaxRestarts } = this.declaration;
    while (!this.givenUp) {
      try {
        return await this.check(path, before);
      } catch (error) {
        if (this.givenUp) return;
        void this.server?.child.stop();
        // A write to a server that has died fails with a cause that says less than its last words.
        const cause = this.warm ? await this.server?.gone.catch((ending: unknown) => ending) : undefined;
        this.server = undefined;
        // One that has never worked will not work at the next try.
        this.givenUp ||= !this.warm || !restartOnCrash || this.starts > maxRestarts;
        if (this.givenUp) throw cause ?? error;
      }
    }
  }

  private async check(path: string, before: string | undefined): Promise<void> {
    const server = this.server ?? (await this.start());
    const { diagnosticsFirstWaitMs, diagnosticsWaitMs } = this.config.limits;
    // Half each, since a file's first edit takes two reports.
    const waitMs = this.warm ? diagnosticsWaitMs / 2 : diagnosticsFirstWaitMs / 2;
    const examine = async (): Promise<void> => {
      if (!this.files.get(path)?.known) {
        await server.show(path, before);
        if (before !== undefined) await server.reportOn(path, waitMs);
        const file = this.files.get(path);
        if (file) file.known = server.documents.get(path)?.errors ?? [];
      }
      // The shell or the user may have changed the others, and the server believes what it was shown.
      for (const open of new Set([path, ...server.documents.keys()])) await server.show(open, sourceOf(open));
      await server.reportOn(path, waitMs * 2);
    };
    await Promise.race([examine(), server.gone]);
    this.warm = true;
  }

  private async start(): Promise<LanguageServer> {
    const { declaration, config } = this;
    this.starts++;
    const env = { ...config.env, CLAUDE_PROJECT_DIR: config.cwd, ...declaration.env };
    const child = this.processes.spawn([declaration.command, ...declaration.args], env);
    const server = new LanguageServer(declaration, child, config, () => {
      for (const { editor } of this.files.values()) this.untold.add(editor);
    });
    this.server = server;
    await Promise.race([server.start(), server.gone]);
    return server;
  }
}

function textOf({ message, code }: Pick<Diagnostic, "message" | "code">): string {
  return `${typeof message === "string" ? message : message.value}${code === undefined ? "" : ` [${code}]`}`;
}

/** Compares by wording, because an edit moves the errors below it. Of several alike, those that moved are new. */
function without(errors: readonly Diagnostic[], known: readonly Diagnostic[]): Diagnostic[] {
  const knownByText = Map.groupBy(known, textOf);
  return [...Map.groupBy(errors, textOf)].flatMap(([text, alike]) => {
    const old = knownByText.get(text) ?? [];
    const oldLines = new Set(old.map(({ range }) => range.start.line));
    const stayed = ({ range }: Diagnostic): number => Number(oldLines.has(range.start.line));
    return alike.toSorted((a, b) => stayed(b) - stayed(a)).slice(old.length);
  });
}
