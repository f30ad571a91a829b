import type { Access, Awaitable, Session, Verdict } from "@rein/core";
import type { FileRules } from "../file-rules.ts";
import { pathKind, type Rule } from "../rule.ts";
import { BUILT_IN } from "../rule-book.ts";
import { type Assessment, allow, ask, byRule, strictest } from "../verdicts.ts";

/** What judging a command needs from other features. */
export interface ShellServices {
  sandbox(): { readonly enabled: boolean; covers(command: string, session: Session): Awaitable<boolean> };
  /** The path of the embedded ripgrep. */
  ripgrep(): Promise<string>;
}

/** Words without which no built-in restriction can apply. `$'` and braces can spell anything. */
const NEEDS_A_LOOK = /\brm(dir)?\b|credentials|\.(rein|claude)\b|\s~|\$\{?HOME|\$'|\{[^\s{}]*,/;

/** Judges a command, and parses it only when the verdict can depend on what it says. */
export async function assessShell(
  { command, unsandboxed }: Extract<Access, { kind: "shell" }>,
  files: FileRules,
  services: ShellServices,
): Promise<Assessment> {
  const { rules, session, config } = files;
  const sandbox = services.sandbox();
  const leaving: Verdict | undefined =
    sandbox.enabled && unsandboxed && config.settings.sandbox?.allowUnsandboxedCommands !== false
      ? { ...ask("This command would run outside the sandbox, which only a person can allow."), needsPerson: true }
      : undefined;
  const autoAllows =
    sandbox.enabled &&
    !leaving &&
    session.mode !== "plan" &&
    config.settings.sandbox?.autoAllowBashIfSandboxed !== false;
  const confined = autoAllows && (await sandbox.covers(command, session));
  const blanket = session.mode === "plan" ? undefined : blanketApproval(files, confined);

  const restricted = rules.deny.some(restrictsCommands) || rules.ask.some(restrictsCommands);
  if (blanket && !restricted && !NEEDS_A_LOOK.test(command.replace(/\\\n|["\\]|(?<!\$)'/g, ""))) {
    return { restriction: leaving, permission: () => blanket, hookMayAllow: () => true, confined };
  }
  const { judgeCommand } = await import("./judge.ts");
  const judged = await judgeCommand(command, files, services, confined);
  return {
    restriction: strictest([leaving, judged.restriction]),
    permission: () => blanket ?? judged.permission(),
    hookMayAllow: judged.hookMayAllow,
    confined,
  };
}

function blanketApproval({ rules, session }: FileRules, confined: boolean): Verdict | undefined {
  const rule = rules.allow.find(({ tool, content }) => tool === "Bash" && content === undefined);
  if (rule) return byRule(rule, "This command");
  if (confined) return allow("The command runs inside the sandbox.");
  return session.mode === "bypassPermissions" ? allow("bypassPermissions mode runs it.") : undefined;
}

function restrictsCommands(rule: Rule): boolean {
  return rule.source !== BUILT_IN && (rule.tool === "Bash" || pathKind(rule) !== undefined);
}
