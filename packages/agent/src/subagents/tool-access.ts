import { type AgentDefinition, isMcpName, matchesWildcards, type Session } from "@rein/core";

/** These speak to the person or end the run, which only the main conversation may do. */
const MAIN_ONLY = new Set(["AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "StructuredOutput"]);
/** The way to deferred MCP tools, which checks each of those again. */
const MCP_DOORS = new Set(["ToolSearch", "CallTool"]);
const IN_BACKGROUND =
  /^(Read|Grep|Glob|Edit|Write|NotebookEdit|Bash|TaskStop|WebFetch|WebSearch|TodoWrite|Skill|ToolSearch|CallTool|mcp__.+)$/;
const OLDER_NAMES: Record<string, string> = { Task: "Agent", MultiEdit: "Edit", KillShell: "TaskStop" };

/** A subagent has its parent's tools, narrowed by its definition and by where it runs. */
export function mayUse(name: string, session: Session, main: AgentDefinition | undefined, maxDepth: number): boolean {
  const { subagent } = session;
  if (name === "Agent" && (subagent?.depth ?? 0) >= maxDepth) return false;
  if (!subagent) return !main || name === "StructuredOutput" || definitionAllows(main, name);
  if (MAIN_ONLY.has(name) || (subagent.background && !IN_BACKGROUND.test(name))) return false;
  if (!definitionAllows(subagent.definition, name)) return false;
  // A main agent that only delegates, such as one with `tools: Agent`, does not disarm its workers.
  return mayUse(name, subagent.parent, subagent.fork ? main : undefined, maxDepth);
}

/** The types named by `Agent(a, b)` in a definition's tools; undefined when any may be started. */
export function permittedTypes(definition: AgentDefinition | undefined): string[] | undefined {
  const scopes = definition?.tools?.flatMap((entry) => /^(?:Agent|Task)\((.*)\)$/.exec(entry)?.[1] ?? []) ?? [];
  return scopes.length > 0 ? scopes.flatMap((scope) => scope.split(",").map((type) => type.trim())) : undefined;
}

function definitionAllows({ tools, disallowedTools }: AgentDefinition, name: string): boolean {
  if (disallowedTools?.some((entry) => covers(entry, name))) return false;
  if (MCP_DOORS.has(name) && tools?.some((entry) => isMcpName(entry))) return true;
  return !tools || tools.some((entry) => covers(entry, name));
}

function covers(entry: string, name: string): boolean {
  const written = entry.replace(/\(.*$/s, "");
  const listed = OLDER_NAMES[written] ?? written;
  return matchesWildcards(listed, name) || (isMcpName(listed) && name.startsWith(`${listed}__`));
}
