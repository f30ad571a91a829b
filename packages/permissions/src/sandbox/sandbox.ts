import { lstatSync } from "node:fs";
import { dirname, join } from "node:path";
import { SandboxManager, type SandboxRuntimeConfig } from "@anthropic-ai/sandbox-runtime";
import { linuxGetCwdMandatoryDenyPaths } from "@anthropic-ai/sandbox-runtime/dist/sandbox/linux-sandbox-utils.js";
import { messageOf, type Session, shellQuote, UserError } from "@rein/core";
import { type Config, isInside } from "@rein/settings";
import type { RuleSet } from "../rule-book.ts";
import { ignorePlaceholders, readGlobalIgnores, watchForRedirects } from "./git-guard.ts";
import { type Helpers, installHelpers } from "./helpers.ts";
import { type PathRules, planMounts } from "./mounts.ts";
import { hiddenVariables, networkPolicy, type PathLists } from "./settings.ts";

export interface SandboxHost {
  config: Config;
  /** Holds rg and bfs. */
  searchDirectory: string;
  rules(session: Session): RuleSet;
  pathRules(session: Session): PathRules;
  /** Asks whether commands may reach a host. Absent when nobody can be asked. */
  askForHost?(host: string, port: number | undefined, session: Session, signal: AbortSignal): Promise<boolean>;
}

export interface ConfinedCommand {
  argv: string[];
  env: Record<string, string>;
  placeholders: string[];
  release(failure?: string): string[];
}

const LOOKS_BLOCKED =
  /read-only file system|permission denied|not permitted|resource busy|unreachable|not resolve|name resolution|EAI_AGAIN|connect/i;
const BLOCKED_HINT =
  "This command ran in the sandbox, which may be why it failed. The user can see its limits with /sandbox.";

/** Rewrites command lines to run under bubblewrap. The library keeps global state, so there is one per process. */
export class Sandbox {
  private readonly running = new Set<{ session: Session; signal: AbortSignal }>();
  private proxy?: Promise<void>;

  private constructor(
    private readonly host: SandboxHost,
    private readonly helpers: Helpers,
    private readonly globalIgnores: string,
  ) {}

  /** Proves with a trial command that confinement works here. */
  static async start(host: SandboxHost, session: Session): Promise<Sandbox> {
    let helpers: Helpers | undefined;
    try {
      helpers = installHelpers(host.config);
      const sandbox = new Sandbox(host, helpers, await readGlobalIgnores(host.config));
      await sandbox.probe(session);
      return sandbox;
    } catch (error) {
      helpers?.remove();
      throw new UserError(`The sandbox cannot start, so no command runs. ${messageOf(error)}`);
    }
  }

  async confine(argv: string[], session: Session, signal: AbortSignal): Promise<ConfinedCommand> {
    const { config, searchDirectory } = this.host;
    const { directory, temporary } = this.helpers;
    await this.configure(session);
    const rules = this.host.pathRules(session);
    const mounts = await planMounts({ config, session, rules, bfs: join(searchDirectory, "bfs"), signal });
    mounts.allowWrite.push(temporary);
    mounts.allowRead.push(directory, searchDirectory);
    mounts.denyWrite.push(directory, searchDirectory);
    const placeholders = placeholdersOf(mounts);
    const file = join(directory, "git-ignore");
    const env = {
      ...config.env,
      ...ignorePlaceholders({ config, file, globalIgnores: this.globalIgnores, placeholders }),
    };
    for (const name of hiddenVariables(config)) delete env[name];
    const moveRedirectsAside = watchForRedirects(config, session);

    const commandId = crypto.randomUUID();
    const inner = `TMPDIR=${shellQuote(temporary)} exec ${argv.map(shellQuote).join(" ")}`;
    const line = await SandboxManager.wrapWithSandbox(inner, "/bin/sh", { filesystem: literally(mounts) }, signal, {
      commandId,
    });
    const ended = new AbortController();
    const command = { session, signal: ended.signal };
    this.running.add(command);
    return {
      argv: ["/bin/sh", "-c", `exec ${line}`],
      env,
      placeholders,
      release: (failure) => {
        ended.abort();
        this.running.delete(command);
        SandboxManager.cleanupAfterCommand();
        const violations = SandboxManager.getSandboxViolationStore().getViolationsForCommand(commandId);
        const refusals = new Set(violations.map((violation) => `Sandbox: ${violation.line}`));
        if (refusals.size === 0 && LOOKS_BLOCKED.test(failure ?? "")) refusals.add(BLOCKED_HINT);
        return [...refusals, ...moveRedirectsAside()];
      },
    };
  }

  async close(): Promise<void> {
    await SandboxManager.reset();
    this.helpers.remove();
  }

  private async probe(session: Session): Promise<void> {
    const { argv, env, release } = await this.confine(["/bin/sh", "-c", ":"], session, new AbortController().signal);
    const trial = Bun.spawn(argv, { env, stdio: ["ignore", "ignore", "pipe"] });
    const [complaint, status] = await Promise.all([trial.stderr.text(), trial.exited]).finally(release);
    if (status === 0) return;
    throw new UserError(
      `${complaint.trim()}\nInstall bubblewrap 0.5 or later, and let it create user namespaces. In a container, try the setting sandbox.enableWeakerNestedSandbox.`,
    );
  }

  /** While no host could be reached there is no proxy, and commands are spared its two relays. */
  private async configure(session: Session): Promise<void> {
    const { config, searchDirectory, askForHost } = this.host;
    const { sandbox } = config.settings;
    const network = networkPolicy(config, this.host.rules(session));
    const settings: SandboxRuntimeConfig = {
      network: { ...network, allowAllUnixSockets: sandbox?.network?.allowAllUnixSockets },
      filesystem: { allowWrite: [], denyWrite: [], denyRead: [] },
      enableWeakerNestedSandbox: sandbox?.enableWeakerNestedSandbox,
      // The scan is shallow, and over before threads would have started and stopped.
      ripgrep: { command: join(searchDirectory, "rg"), args: ["--threads=1"] },
      // With `argv0` the library takes the path as given, and does not go on without the filter if the file is gone.
      seccomp: { applyPath: this.helpers.seccomp, argv0: "apply-seccomp" },
      bwrapPath: this.helpers.bwrap,
      socatPath: this.helpers.socat,
    };
    if (network.allowedDomains.length > 0 || (askForHost && !network.strictAllowlist)) {
      this.proxy ??= this.startProxy(settings);
      await this.proxy;
    }
    if (!Bun.deepEquals(SandboxManager.getConfig(), settings)) SandboxManager.updateConfig(settings);
  }

  /** The library would stop the proxy at any SIGINT, even one meant for the person's editor. `close` does that. */
  private async startProxy(settings: SandboxRuntimeConfig): Promise<void> {
    const ours = new Set(process.listeners("SIGINT"));
    await SandboxManager.initialize(settings, this.host.askForHost && (({ host, port }) => this.ask(host, port)));
    for (const listener of process.listeners("SIGINT")) if (!ours.has(listener)) process.off("SIGINT", listener);
  }

  private async ask(host: string, port: number | undefined): Promise<boolean> {
    const latest = [...this.running].at(-1);
    return latest !== undefined && (await this.host.askForHost?.(host, port, latest.session, latest.signal)) === true;
  }
}

function literally(mounts: PathLists<string>): SandboxRuntimeConfig["filesystem"] {
  const marked = (paths: string[]): { path: string; literal: true }[] => paths.map((path) => ({ path, literal: true }));
  return {
    allowWrite: marked(mounts.allowWrite),
    denyWrite: marked(mounts.denyWrite),
    allowRead: marked(mounts.allowRead),
    denyRead: marked(mounts.denyRead),
  };
}

/** Denied paths in writable folders that are missing, or that another running command's placeholder stands at. */
function placeholdersOf({ allowWrite, denyWrite }: PathLists<string>): string[] {
  return [...denyWrite, ...linuxGetCwdMandatoryDenyPaths()].filter((path) => {
    if (!allowWrite.some((directory) => isInside(dirname(path), directory))) return false;
    try {
      const { size, mode } = lstatSync(path);
      return size === 0 && (mode & 0o200) === 0;
    } catch {
      return true;
    }
  });
}
