import {
  type Awaitable,
  messageOf,
  type Permissions,
  type PermissionUpdate,
  type Session,
  type ToolCall,
  UserError,
  type Verdict,
} from "@rein/core";
import type { Config } from "@rein/settings";
import { hostOf, matchesCall, type Request } from "./call-pattern.ts";
import { anchorsOf, type FileAccess, FileRules, isIdle, type OpenPath, pin } from "./file-rules.ts";
import { cachingNames, locate } from "./locate.ts";
import { type ModeFlags, Modes } from "./modes.ts";
import { namesTool, parseRule, pathKind } from "./rule.ts";
import { RuleBook } from "./rule-book.ts";
import { assessShell, type ShellServices } from "./shell/assess.ts";
import { applyUpdate } from "./updates.ts";
import { type Assessment, allow, ask, byRule, deny, savingRules, strictest } from "./verdicts.ts";

export interface PolicyOptions extends ModeFlags, ShellServices {
  allowedTools?: string[];
  disallowedTools?: string[];
  openPaths(session: Session): readonly OpenPath[];
  warn(text: string): void;
}

/** Decides whether a call runs, is asked about or is refused. */
export class Policy implements Permissions {
  readonly book: RuleBook;
  readonly modes: Modes;

  constructor(
    readonly config: Config,
    private readonly options: PolicyOptions,
  ) {
    this.book = new RuleBook(config, {
      allow: options.allowedTools ?? [],
      ask: [],
      deny: options.disallowedTools ?? [],
    });
    this.modes = new Modes(config, options, options.warn);
    for (const { behavior, message } of this.book.shared.broken) {
      if (behavior !== "allow") throw new UserError(message);
      options.warn(message);
    }
    for (const text of this.book.shared.warnings) options.warn(text);
  }

  judge({ tool, input }: ToolCall, session: Session, hookSays?: "allow" | "ask"): Promise<Verdict> {
    return this.decide({ name: tool.name, input, access: tool.access(input, session) }, session, hookSays);
  }

  async decide(request: Request, session: Session, hookSays?: "allow" | "ask"): Promise<Verdict> {
    const verdict = await this.#weigh(request, session, hookSays);
    if (verdict.behavior !== "ask") return verdict;
    const layer = this.config.layers.find(({ values }) => values.permissions?.denyInsteadOfPrompting);
    if (layer) return deny(`${verdict.reason} ${layer.path} turns questions into denials.`);
    if (!this.book.managedOnly) return verdict;
    return { ...verdict, suggestions: verdict.suggestions?.filter(({ type }) => type !== "addRules") };
  }

  hides(toolName: string): boolean {
    return this.book.shared.deny.some((rule) => rule.content === undefined && namesTool(rule, toolName));
  }

  unreadable(session: Session): ((path: string) => boolean) | undefined {
    const restrictions = this.files(session).restrictions();
    const rules = restrictions.filter((pinned) => pathKind(pinned.rule) === "read" && !isIdle(pinned));
    if (rules.length === 0) return undefined;
    const namesOf = cachingNames();
    return (path) => namesOf(path).some((name) => rules.some((rule) => rule.matches(name)));
  }

  matches(text: string, { tool, input }: ToolCall, session: Session): Awaitable<boolean> {
    const rule = parseRule(text, "ask", { source: "a hook", anchor: this.config.cwd });
    const access = tool.access(input, session);
    if (!rule || matchesCall(rule, { name: tool.name, input, access })) return true;
    if (access.kind === "shell" && rule.tool === "Bash") {
      return import("./shell/judge.ts").then(({ mayRun }) => mayRun(rule, access.command, this.files(session)));
    }
    if (!("path" in access) || pathKind(rule) !== access.kind) return false;
    const governs = ["Read", "Edit", tool.name].includes(rule.tool);
    return governs && locate(access.path).names.some(pin(rule, anchorsOf(this.config, session)).matches);
  }

  async apply(updates: readonly PermissionUpdate[], session: Session): Promise<void> {
    for (const update of updates) {
      try {
        await applyUpdate(update, session, this);
      } catch (error) {
        // The call itself was approved, so it goes ahead.
        this.options.warn(`The change to permissions was not saved. ${messageOf(error)}`);
      }
    }
  }

  grant(rules: readonly string[], session: Session): () => void {
    return this.book.grant(rules, session);
  }

  files(session: Session): FileRules {
    return new FileRules(this.config, this.book.of(session), session, () => this.options.openPaths(session));
  }

  async #weigh(request: Request, session: Session, hookSays: "allow" | "ask" | undefined): Promise<Verdict> {
    const files = this.files(session);
    const { rules } = files;
    const broken = rules.broken.find(({ behavior }) => behavior !== "allow");
    if (broken) return deny(broken.message);
    const denial = rules.deny.find((rule) => matchesCall(rule, request));
    if (denial) return byRule(denial, "This call");

    const { access } = request;
    const assessment =
      access.kind === "shell"
        ? await assessShell(access, files, this.options)
        : "path" in access
          ? assessFile(request.name, access, files)
          : assessOther(request, files);
    const asking = rules.ask.find(
      (rule) => matchesCall(rule, request) && !(assessment.confined && rule.content === undefined),
    );
    const restriction = strictest([
      assessment.restriction,
      asking && byRule(asking, "This call"),
      hookSays === "ask" ? ask("A PreToolUse hook asks for approval.") : undefined,
    ]);
    if (restriction) return restriction;
    if (session.mode === "bypassPermissions") return allow("bypassPermissions mode runs what no rule restricts.");
    if (hookSays === "allow" && assessment.hookMayAllow()) return allow("A PreToolUse hook allowed it.");
    return assessment.permission();
  }
}

function assessFile(tool: string, { kind, path }: { kind: FileAccess; path: string }, files: FileRules): Assessment {
  const location = locate(path);
  const planning = kind === "edit" && files.session.mode === "plan" && !files.isOpen(kind, location);
  return {
    restriction: strictest([
      files.restriction(kind, location),
      files.fence(kind, location),
      planning ? deny("Plan mode changes no file but the plan. Finish the plan and get it approved first.") : undefined,
    ]),
    permission: () => files.permission(kind, location, tool),
    hookMayAllow: () => kind === "read" || !files.isProtected(location),
  };
}

function assessOther(request: Request, { rules, session }: FileRules): Assessment {
  const { name, access } = request;
  const breaksPlan = session.mode === "plan" && access.kind === "external" && !access.readOnly;
  return {
    restriction: access.kind === "interactive" ? ask(`${name} needs an answer from the user.`) : undefined,
    hookMayAllow: () => !breaksPlan,
    permission() {
      if (access.kind === "internal") return allow(`${name} needs no approval.`);
      if (breaksPlan) return ask(`${name} may change something, and this is plan mode.`);
      const rule = rules.allow.find((rule) => matchesCall(rule, request));
      if (rule) return byRule(rule, "This call");
      if (access.kind === "fetch") {
        const host = hostOf(access.url) ?? "";
        const suggestions = /^[^*]+$/.test(host) ? [savingRules(name, [`domain:${host}`])] : [];
        return ask(`No rule allows fetching from ${host || access.url}.`, suggestions);
      }
      const subject = "subject" in access ? access.subject?.split(/\s/)[0] : undefined;
      const suggestions = subject?.includes("*") ? [] : [savingRules(name, [subject && `${subject} *`])];
      return ask(`No rule allows ${name}.`, suggestions);
    },
  };
}
