import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { lazy, type PermissionUpdate, type Session, type Verdict } from "@rein/core";
import { type Config, isInside, worktreesFolder } from "@rein/settings";
import { isDirectory, type Location, locate } from "./locate.ts";
import { type Anchors, escapeGlob, type PathPattern, pathMatcher, pathPatterns } from "./path-pattern.ts";
import { hasProtectedName, isInsideAny, ownPaths } from "./protected-paths.ts";
import { pathKind, type Rule } from "./rule.ts";
import { BUILT_IN, type RuleSet } from "./rule-book.ts";
import { allow, ask, byRule, deny, savingRules } from "./verdicts.ts";

export type FileAccess = "read" | "edit";

/** A path that rein itself hands to the model, such as a skill's folder. */
export interface OpenPath {
  path: string;
  access: FileAccess;
}

export interface PinnedRule {
  rule: Rule;
  patterns: PathPattern[];
  matches(path: string): boolean;
}

export function anchorsOf(config: Config, { root, directories }: Pick<Session, "root" | "directories">): Anchors {
  const folder = worktreesFolder(config);
  const worktrees = existsSync(folder) ? { folder, checkout: config.mainRoot } : undefined;
  return { home: config.paths.home, project: config.cwd, root, directories, worktrees };
}

export function pin(rule: Rule, anchors: Anchors): PinnedRule {
  const patterns = pathPatterns(rule, anchors);
  const matchers = patterns.map(pathMatcher);
  return { rule, patterns, matches: (path) => matchers.some((matches) => matches(path)) };
}

/** A built-in rule whose file is not there, which spares searches any check. */
export function isIdle({ rule, patterns }: PinnedRule): boolean {
  return rule.source === BUILT_IN && !patterns.some(({ base }) => existsSync(base));
}

/** Judges paths for one call. It remembers where links led, so it must not outlive the call. */
export class FileRules {
  /** The deny rules on paths, then the ask rules. */
  readonly restrictions = lazy(() => this.#pin([...this.rules.deny, ...this.rules.ask]));
  readonly workingDirectories = lazy(() =>
    [this.session.root, ...this.session.directories].flatMap((path) => locate(path).names),
  );
  readonly allowances = lazy(() => this.#pin(this.rules.allow));
  readonly #own = lazy(() => ownPaths(this.config));

  constructor(
    readonly config: Config,
    readonly rules: RuleSet,
    readonly session: Session,
    private readonly openPaths: () => readonly OpenPath[],
  ) {}

  /** The deny or ask rule that covers this exact name. What may not be read may not be changed either. */
  restrictingRule(access: FileAccess, path: string): Rule | undefined {
    const governs = (rule: Rule): boolean =>
      pathKind(rule) === access || (pathKind(rule) === "read" && rule.behavior === "deny");
    return this.restrictions().find(({ rule, matches }) => governs(rule) && matches(path))?.rule;
  }

  restriction(access: FileAccess, { requested, real, names }: Location): Verdict | undefined {
    if (real === undefined)
      return deny(`${requested} cannot be resolved, because it is too long or its links form a loop.`);
    const rules = names.flatMap((name) => this.restrictingRule(access, name) ?? []);
    const rule = rules.find(({ behavior }) => behavior === "deny") ?? rules[0];
    return rule && byRule(rule, requested);
  }

  /** The settings that keep file tools inside the working directories. */
  fence(access: FileAccess, location: Location): Verdict | undefined {
    const key = access === "read" ? "blockReadsOutsideWorkingDirectories" : "blockWritesOutsideWorkingDirectories";
    const layer = this.config.layers.find(({ values }) => values.permissions?.[key]);
    if (!layer || this.isWorking(location) || this.isOpen(access, location)) return undefined;
    return deny(`${location.requested} is outside the working directories, and ${layer.path} sets ${key}.`);
  }

  isWorking({ requested, real }: Location): boolean {
    return [requested, real].every((path) => path !== undefined && isInsideAny(path, this.workingDirectories()));
  }

  isOpen(access: FileAccess, { requested, real }: Location): boolean {
    return this.openPaths().some((open) => {
      if (real === undefined || (access === "edit" && open.access === "read")) return false;
      return isInside(requested, open.path) && isInsideAny(real, locate(open.path).names);
    });
  }

  isProtected(location: Location): boolean {
    if (this.isOpen("edit", location)) return false;
    return location.names.some((name) => hasProtectedName(name) || isInsideAny(name, this.#own()));
  }

  /** Whether an unrestricted path needs a question. `tool` is the file tool that asks, if it is one. */
  permission(access: FileAccess, location: Location, tool?: string): Verdict {
    const { requested, real = requested } = location;
    const working = this.isWorking(location);
    if (access === "read" && working) return allow("Reading inside the working directories needs no approval.");
    if (this.isOpen(access, location)) return allow(`${requested} is kept by rein for the model's use.`);
    if (access === "edit" && this.isProtected(location)) {
      return ask(`${requested} is a protected path: changing it can run code or alter permissions.`);
    }
    const [rule, ruleForTarget] = [requested, real].map((path) => this.#allowingRule(access, path, tool));
    const editsAccepted = this.session.mode === "acceptEdits";
    const targetIsFine =
      ruleForTarget || ((access === "read" || editsAccepted) && isInsideAny(real, this.workingDirectories()));
    if (rule && targetIsFine) return byRule(rule, requested);
    if (working && editsAccepted) return allow("acceptEdits mode allows changes inside the working directories.");

    const accepting: PermissionUpdate[] =
      this.session.mode === "default" ? [{ type: "setMode", mode: "acceptEdits", destination: "session" }] : [];
    if (working) return ask(`No rule allows changing ${requested}.`, accepting);

    const subject = real === requested ? requested : `${requested} leads to ${real}, which`;
    const reason = `${subject} is outside the working directories.`;
    const folders = [...new Set([requested, real])].map((path) => (isDirectory(path) ? path : dirname(path)));
    const directories = folders.filter((path) => !isInsideAny(path, this.workingDirectories()));
    // One answer must not open the whole disk or home directory.
    if (directories.some((path) => isInside(this.config.paths.home, path))) return ask(reason);
    if (access === "edit") {
      return ask(reason, [...accepting, { type: "addDirectories", directories, destination: "session" }]);
    }
    const patterns = [...new Set(folders)].map((path) => `/${escapeGlob(path)}/**`);
    return ask(reason, [{ ...savingRules("Read", patterns), destination: "session" }]);
  }

  #allowingRule(access: FileAccess, path: string, tool: string | undefined): Rule | undefined {
    const family = access === "read" ? "Read" : "Edit";
    const bare = this.rules.allow.find((rule) => rule.content === undefined && [family, tool].includes(rule.tool));
    const governs = (rule: Rule): boolean => [family, "Edit", tool].includes(rule.tool);
    return bare ?? this.allowances().find(({ rule, matches }) => governs(rule) && matches(path))?.rule;
  }

  #pin(rules: readonly Rule[]): PinnedRule[] {
    const anchors = anchorsOf(this.config, this.session);
    return rules.filter(pathKind).map((rule) => pin(rule, anchors));
  }
}
