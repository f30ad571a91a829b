import { join } from "node:path";
import type { Behavior, Session } from "@rein/core";
import type { Config, Layer } from "@rein/settings";
import { escapeGlob } from "./path-pattern.ts";
import { describeRule, parseRule, pathKind, type Rule, type RuleOrigin } from "./rule.ts";

export const BEHAVIORS: readonly Behavior[] = ["deny", "ask", "allow"];
export const FLAGS = "the command line";
export const SESSION = "this session";
export const BUILT_IN = "rein's built-in rules";

export type RuleLists = Record<Behavior, string[]>;

export interface RuleSet extends Record<Behavior, Rule[]> {
  /** Rules that could not be read. */
  broken: { behavior: Behavior; message: string }[];
  /** Restrictions that can match nothing. */
  warnings: string[];
}

/** Every rule in force: from settings, flags, this session's approvals and skills. */
export class RuleBook {
  readonly #grants = new WeakMap<Session, Set<Rule[]>>();
  readonly #session: RuleLists = { allow: [], ask: [], deny: [] };
  #compiled?: { layers: Layer[]; rules: RuleSet };

  constructor(
    private readonly config: Config,
    private readonly flags: RuleLists,
  ) {}

  /** Follows `config.refresh()`, which replaces the layers. */
  get shared(): RuleSet {
    const { layers } = this.config;
    if (this.#compiled?.layers !== layers) this.#compiled = { layers, rules: this.#compile() };
    return this.#compiled.rules;
  }

  get managedOnly(): boolean {
    return this.config.settings.allowManagedPermissionRulesOnly === true;
  }

  /** With what was granted to this conversation, or to one above it. */
  of(session: Session): RuleSet {
    const inherited = session.subagent ? this.of(session.subagent.parent) : this.shared;
    const granted = this.#grants.get(session);
    if (!granted?.size || this.managedOnly) return inherited;
    return { ...inherited, allow: [...inherited.allow, ...[...granted].flat()] };
  }

  grant(texts: readonly string[], session: Session): () => void {
    const origin = { source: "a skill or command", anchor: this.config.cwd };
    const rules = texts.flatMap((text) => parseRule(text, "allow", origin) ?? []);
    const granted = this.#grants.get(session) ?? new Set();
    this.#grants.set(session, granted.add(rules));
    return () => granted.delete(rules);
  }

  /** Changes rules that are kept in no file. */
  change(destination: "session" | "cliArg", behavior: Behavior, edit: (texts: string[]) => string[]): void {
    const lists = destination === "session" ? this.#session : this.flags;
    lists[behavior] = edit(lists[behavior]);
    this.#compiled = undefined;
  }

  #compile(): RuleSet {
    const { layers, cwd, paths } = this.config;
    const rules: RuleSet = { allow: [], ask: [], deny: [], broken: [], warnings: [] };
    const add = (lists: Partial<RuleLists> | undefined, origin: RuleOrigin, mayAllow: boolean): void => {
      for (const behavior of BEHAVIORS) {
        if (mayAllow || behavior !== "allow") addList(rules, lists?.[behavior] ?? [], behavior, origin);
      }
    };
    for (const { source, path, anchor, values } of layers.toReversed()) {
      add(values.permissions, { source: path, anchor }, source === "managed" || !this.managedOnly);
    }
    add(this.flags, { source: FLAGS, anchor: cwd }, !this.managedOnly);
    add(this.#session, { source: SESSION, anchor: cwd }, !this.managedOnly);

    const credentials = [
      join(paths.reinHome, "credentials.json"),
      join(paths.reinHome, "mcp-credentials.json"),
      join(paths.reinHome, "plugins/credentials.json"),
      join(paths.claudeDir, ".credentials.json"),
    ];
    add({ deny: credentials.map((path) => `Read(/${escapeGlob(path)})`) }, { source: BUILT_IN, anchor: cwd }, false);
    return rules;
  }
}

function addList(rules: RuleSet, texts: readonly string[], behavior: Behavior, origin: RuleOrigin): void {
  const list: Rule[] = [];
  for (const text of texts.filter((text) => text.trim())) {
    const rule = parseRule(text, behavior, origin);
    if (!rule) {
      const message = `The ${behavior} rule ${JSON.stringify(text)} from ${origin.source} cannot be read. Write it as Tool or Tool(pattern), such as Bash(git push *).`;
      rules.broken.push({ behavior, message });
    } else if (pathKind(rule) && rule.content?.startsWith("!")) {
      for (const earlier of list) if (pathKind(earlier) === pathKind(rule)) earlier.except.push(rule.content.slice(1));
    } else if (behavior !== "allow" && !/^[A-Z][A-Za-z]*$|_|^\w*\*\w*$/.test(rule.tool)) {
      const advice = `Write Read(${rule.text}) for a file, or Bash(${rule.text} *) for a command.`;
      rules.warnings.push(`No tool is named in ${describeRule(rule)}, so it does nothing. ${advice}`);
    } else list.push(rule);
  }
  rules[behavior].push(...list);
}
