import { type Behavior, isMcpName, matchesWildcards } from "@rein/core";

/** Where a list of rules was written. */
export interface RuleOrigin {
  /** A file, a flag or the session, as people are told it. */
  source: string;
  /** The directory that `/x` starts from. */
  anchor: string;
}

export interface Rule extends RuleOrigin {
  /** As it was written. */
  text: string;
  behavior: Behavior;
  /** Today's name of the tool, which may hold `*`. */
  tool: string;
  /** What stands between the parentheses. Undefined when the rule covers every call. */
  content?: string;
  /** Patterns from the `Read(!x)` rules that follow it in its list. */
  except: string[];
}

const OLD_NAMES = new Map([
  ["Task", "Agent"],
  ["KillShell", "TaskStop"],
  ["SlashCommand", "Skill"],
]);

const PATH_TOOLS = new Map<string, "read" | "edit">([
  ...["Read", "Grep", "Glob", "LS", "NotebookRead"].map((name) => [name, "read"] as const),
  ...["Edit", "Write", "MultiEdit", "NotebookEdit"].map((name) => [name, "edit"] as const),
]);

/** A deny or ask written as `bash(rm *)` holds too. */
const BY_LOWER_CASE = new Map(
  [...PATH_TOOLS.keys(), "Bash", "WebFetch", "WebSearch", "Agent", "Skill"].map((name) => [name.toLowerCase(), name]),
);

/** Undefined for text that is neither `Tool` nor `Tool(content)`. */
export function parseRule(text: string, behavior: Behavior, origin: RuleOrigin): Rule | undefined {
  const [, name, inside] = /^([^\s()]+)\s*(?:\((.*)\))?$/s.exec(text.trim()) ?? [];
  if (!name) return undefined;
  const content = inside?.trim();
  const coversAll = content === "*" || (content === "" && behavior !== "allow");
  const intended = behavior === "allow" ? undefined : BY_LOWER_CASE.get(name.toLowerCase());
  const tool = OLD_NAMES.get(name) ?? intended ?? name;
  return { ...origin, text: text.trim(), behavior, tool, content: coversAll ? undefined : content, except: [] };
}

export function formatRule({ toolName, ruleContent }: { toolName: string; ruleContent?: string }): string {
  return ruleContent === undefined ? toolName : `${toolName}(${ruleContent})`;
}

export function describeRule({ behavior, text, source }: Rule): string {
  return `the ${behavior} rule ${text} from ${source}`;
}

/** The kind of file access that a rule such as `Read(path)` is about. */
export function pathKind({ tool, content }: Rule): "read" | "edit" | undefined {
  return content === undefined ? undefined : PATH_TOOLS.get(tool);
}

export function namesTool({ tool, behavior }: Rule, name: string): boolean {
  if (tool === name) return true;
  if (tool.includes("*")) {
    return (behavior !== "allow" || /^mcp__[^*]+__/.test(tool)) && matchesWildcards(tool, name);
  }
  // `mcp__srv` is a whole server. As an allow, `mcp__srv__get` must not also cover `mcp__srv__get__all`.
  const mayBeServer = isMcpName(tool) && (behavior !== "allow" || !tool.includes("__", "mcp__".length));
  return mayBeServer && name.startsWith(`${tool}__`);
}

/** As `matchesWildcards`, and a lone trailing ` *` or `:*` also covers the bare prefix. */
export function matchesPhrase(pattern: string, text: string): boolean {
  const spaced = pattern.replace(/:\*$/, " *");
  return matchesWildcards(spaced, text) || (spaced === `${text} *` && !text.includes("*"));
}
