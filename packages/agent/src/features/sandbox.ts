import { type Awaitable, abortable, messageOf, type Session, UserError } from "@rein/core";
import type { Sandbox } from "@rein/permissions/sandbox/sandbox";
import { updateSettings } from "@rein/settings";
import type { ShellHost } from "@rein/tools/shell/host";
import type { Command, Feature } from "../feature.ts";
import type { Runtime } from "../runtime.ts";
import reminder from "./sandbox.md" with { type: "text" };

export interface SandboxFeature extends Feature, Pick<ShellHost, "confinerFor"> {
  readonly enabled: boolean;
  /** Whether this command will run confined. */
  covers(command: string, session: Session): Awaitable<boolean>;
}

export function sandboxFeature(runtime: Runtime): SandboxFeature {
  const { config, permissions, host } = runtime;
  const answers = new Map<string, Promise<boolean>>();
  /** From `--sandbox` or `/sandbox`. */
  let chosen: boolean | undefined = runtime.options.sandbox || undefined;
  let starting: Promise<Sandbox> | undefined;

  const isRequired = (): boolean =>
    config.layers.some(({ source, values }) => source === "managed" && values.sandbox?.enabled);
  const isEnabled = (): boolean => isRequired() || (chosen ?? config.settings.sandbox?.enabled === true);

  /** A failed start is tried again, since the user may have installed what was missing. */
  function start(session: Session): Promise<Sandbox> {
    starting ??= Promise.all([import("@rein/permissions/sandbox/sandbox"), import("@rein/search/programs")])
      .then(([{ Sandbox }, { searchBinDirectory }]) =>
        Sandbox.start(
          {
            config,
            searchDirectory: searchBinDirectory(),
            rules: (session) => permissions.policy.book.of(session),
            pathRules: (session) => permissions.pathRules(session),
            askForHost: host.requestPermission && askForHost,
          },
          session,
        ),
      )
      .catch((error) => {
        starting = undefined;
        throw error;
      });
    return starting;
  }

  /** A yes lasts until rein exits, and a no until the command ends. */
  function askForHost(name: string, port: number | undefined, session: Session, signal: AbortSignal): Promise<boolean> {
    const address = port ? `${name}:${port}` : name;
    const ask = async (): Promise<boolean> => {
      if (session.mode === "dontAsk" || config.settings.permissions?.denyInsteadOfPrompting) return false;
      const { hostQuestion } = await import("@rein/permissions/sandbox/host-question");
      const answer = await host.requestPermission?.(hostQuestion(name, address, session), signal);
      if (answer?.behavior !== "allow") return false;
      await permissions.apply(answer.updatedPermissions ?? [], session);
      signal.removeEventListener("abort", forget);
      return true;
    };
    const forget = (): void => void answers.delete(address);
    if (!answers.has(address)) signal.addEventListener("abort", forget);
    const answer = answers.get(address) ?? ask();
    answers.set(address, answer);
    return answer;
  }

  async function covers(command: string): Promise<boolean> {
    if (!isEnabled()) return false;
    const patterns = (await import("@rein/permissions/sandbox/settings")).excludedCommands(config);
    return patterns.length === 0 || !(await import("@rein/permissions/sandbox/excluded")).isExcluded(command, patterns);
  }

  const command: Command = {
    name: "sandbox",
    description: "Show the sandbox's limits, or turn it on or off",
    argumentHint: "[on|off]",
    async run(args, { session }) {
      const choice = args.trim();
      if (!["", "on", "off"].includes(choice)) throw new UserError("Use /sandbox, /sandbox on or /sandbox off.");
      if (choice === "off" && isRequired())
        throw new UserError("Managed settings require the sandbox. Ask your administrator.");
      if (choice === "on") await start(session);
      let saved = "";
      if (choice) {
        const enabled = choice === "on";
        const path = await updateSettings(config, "local", (now) => ({ ...now, sandbox: { ...now.sandbox, enabled } }));
        chosen = enabled;
        saved = ` Saved in ${path}.`;
      }
      if (!isEnabled()) return { text: `The sandbox is off.${saved} Turn it on with /sandbox on.` };
      const state = await start(session).then(() => `The sandbox is on.${saved}`, messageOf);
      const { describeLimits } = await import("@rein/permissions/sandbox/status");
      const rules = permissions.policy.book.of(session);
      return {
        text: `${state}\n${describeLimits({ config, session, rules, pathRules: permissions.pathRules(session) })}`,
      };
    },
  };

  return {
    get enabled() {
      return isEnabled();
    },
    covers,
    commands: () => [command],

    async confinerFor(text, unsandboxed, session) {
      if (unsandboxed && config.settings.sandbox?.allowUnsandboxedCommands !== false) return undefined;
      if (!(await covers(text))) return undefined;
      return async (argv, signal) => (await abortable(start(session), signal)).confine(argv, session, signal);
    },

    async sessionStarted(session) {
      if (isEnabled() && config.settings.sandbox?.failIfUnavailable) await start(session);
    },

    beforeRequest(session) {
      const announced = session.transcript.announced("sandbox");
      const text = isEnabled() ? reminder.trim() : announced && "Bash no longer runs in a sandbox.";
      if (text && text !== announced) session.remind({ kind: "sandbox", key: "sandbox", role: "user", text });
    },

    async close() {
      await (await starting?.catch(() => undefined))?.close();
    },
  };
}
