import { relative } from "node:path";
import type { PluginServer, Session } from "@rein/core";
import { type Config, isInside } from "@rein/settings";
import { ServerProcesses } from "../server-processes.ts";
import { Checker, sourceOf } from "./checker.ts";
import { languageOf, readDeclarations } from "./declaration.ts";

/** The plugins' language servers. Each starts at the first edit of a file that it covers. */
export class Diagnostics {
  private readonly processes: ServerProcesses;
  private readonly checkers: Checker[];

  constructor(
    readonly servers: readonly PluginServer[],
    private readonly config: Config,
    warn: (text: string) => void,
  ) {
    this.processes = new ServerProcesses(config);
    this.checkers = readDeclarations(servers, warn).map((declared) => new Checker(declared, this.processes, config));
  }

  /** Call it before an edit, and call what it gives once the edit is made. */
  watchEdit(path: string, session: Session): (() => void) | undefined {
    const checker = this.checkers.find(({ declaration }) => languageOf(declaration, path));
    if (!checker?.declaration.diagnostics) return undefined;
    const before = sourceOf(path);
    return () => checker.edited(path, before, session);
  }

  /** The errors that `session` has not been told of, one a line. */
  async report(session: Session, signal: AbortSignal): Promise<string> {
    const errors = (await Promise.all(this.checkers.map((checker) => checker.news(session, signal)))).flat();
    const lines = errors.slice(0, this.config.limits.diagnosticsMaxShown).map(({ path, line, column, message }) => {
      return `${isInside(path, session.cwd) ? relative(session.cwd, path) : path}:${line}:${column} ${message}`;
    });
    if (errors.length > lines.length) lines.push(`and ${errors.length - lines.length} more`);
    return lines.join("\n");
  }

  async close(): Promise<void> {
    await Promise.all(this.checkers.map((checker) => checker.retire()));
    await this.processes.close();
  }
}
