import { basename, dirname, join, relative } from "node:path";
import { type JsonObject, messageOf, oneLine, PERMISSION_MODES, UserError } from "@rein/core";
import type { Config, Frontmatter } from "@rein/settings";
import { type Boundary, findMarkdown } from "@rein/settings/walk";
import * as fields from "./fields.ts";
import type { Watch } from "./index-cache.ts";
import type { AgentRecord, Definitions, Problem, SkillRecord } from "./types.ts";

const SUMMARY_CHARS = 250;
const IGNORED_IN_PLUGINS = ["hooks", "mcpServers", "permissionMode"];
const UNSUPPORTED_AGENT_FIELDS = ["memory", "initialPrompt", "autoCompactWindow", "experimental"];

export interface Scanned extends Definitions {
  /** Folders among the skills that are whole plugins. */
  pluginFolders: string[];
}

/** Reads folders of skills, commands and agents. A file that cannot be read is a problem, and the rest go on. */
export class DefinitionScanner {
  readonly found: Scanned = { skills: [], agents: [], problems: [], pluginFolders: [] };
  private readonly seen = new Set<string>();

  constructor(
    private readonly config: Config,
    private readonly watch: Watch,
    private readonly scope: { plugin?: string; pluginRoot?: string; boundary?: Boundary },
  ) {}

  /** `root` is a folder of skills, or in a plugin also one skill's own. */
  skills(root: string): void {
    const { plugin } = this.scope;
    const lone = join(root, "SKILL.md");
    const paths = plugin && this.watch(lone) ? [lone] : this.markdown(root, true);
    this.each(
      paths.filter((path) => basename(path) === "SKILL.md"),
      (path, file) => {
        // An installed plugin's own folder is named after its version.
        const folder = plugin && dirname(path) === this.scope.pluginRoot ? plugin : basename(dirname(path));
        const declared = fields.text(file.data.name) ?? folder;
        const [name, other] = plugin ? [declared, folder] : [folder, declared];
        const paths = fields.globs(file.data.paths);
        this.found.skills.push({ ...this.skill(path, file, name, other), paths });
      },
    );
  }

  commands(root: string): void {
    this.each(this.markdown(root), (path, file) => {
      const name = (relative(root, path) || basename(path)).replace(/(\/SKILL)?\.md$/, "").replaceAll("/", ":");
      this.found.skills.push(this.skill(path, file, name, name));
    });
  }

  agents(root: string): void {
    const { plugin } = this.scope;
    this.each(this.markdown(root), (path, { data, body }) => {
      const report = (type: Problem["type"], message: string): void => this.report(type, `${path}: ${message}`);
      if (!plugin) {
        if (Object.keys(data).length === 0) return report("warning", "it has no frontmatter, so it is not an agent.");
        return void this.found.agents.push(agentRecord(data, path, report));
      }
      for (const key of IGNORED_IN_PLUGINS.filter((key) => key in data)) {
        report("warning", `a plugin's agent cannot set ${key}, so that is ignored.`);
        delete data[key];
      }
      const name = (fields.text(data.name) ?? basename(path, ".md")).replace(/^.*:/, "");
      const description = fields.text(data.description) ?? summary(body) ?? name;
      const record = agentRecord({ ...data, name, description }, path, report);
      const folders = relative(root, path).split("/").slice(0, -1);
      this.found.agents.push({ ...record, name: [plugin, ...folders, name].join(":") });
    });
  }

  markdown(root: string, ofSkills: boolean = false): string[] {
    if (!this.watch(root)) return [];
    return findMarkdown(root, this.scope.boundary, (folder, names) => {
      const isPlugin = ofSkills && !this.scope.plugin && names.includes(".claude-plugin");
      const isSkill = names.includes("SKILL.md");
      // An installed plugin has many skills, and each stat counts.
      if (!isSkill || !this.scope.plugin) this.watch(folder);
      if (isPlugin) this.found.pluginFolders.push(folder);
      // What lies beside a SKILL.md supports that skill.
      return isPlugin ? [] : isSkill ? ["SKILL.md"] : names.filter((name) => !/^(node_modules|\.git)$/.test(name));
    }).filter((path) => !basename(path).startsWith("."));
  }

  report(type: Problem["type"], message: string): void {
    this.found.problems.push({ type, message });
  }

  private each(paths: string[], use: (path: string, file: Frontmatter) => void): void {
    for (const path of paths) {
      if (this.seen.has(path)) continue;
      this.seen.add(path);
      try {
        this.watch(path);
        use(path, fields.readDefinition(this.config, path));
      } catch (error) {
        this.report("error", messageOf(error));
      }
    }
  }

  private skill(path: string, { data, body }: Frontmatter, name: string, other: string): SkillRecord {
    const { plugin } = this.scope;
    const spellings = plugin ? [`${plugin}:${name}`, name, `${plugin}:${other}`] : [name, other];
    const [full = name, ...aliases] = new Set(spellings.map(fields.commandName));
    fields.model(data.model, (message) => this.report("warning", `${path}: ${message}`));
    if (data.shell === "powershell") this.report("unsupported", `${path}: rein does not run PowerShell commands.`);
    return {
      name: full,
      aliases,
      description: [fields.text(data.description) ?? summary(body), fields.text(data.when_to_use)].join(" ").trim(),
      path,
      argumentHint: fields.text(data["argument-hint"]),
      userOnly: fields.flag(data["disable-model-invocation"]) || undefined,
      modelOnly: fields.flag(data["user-invocable"]) === false || undefined,
    };
  }
}

/** One agent, from frontmatter or from `--agents`. */
export function agentRecord(
  data: JsonObject,
  source: string,
  report: (type: Problem["type"], message: string) => void,
): AgentRecord {
  const name = fields.text(data.name);
  const description = fields.text(data.description);
  if (!name || !description) throw new UserError(`${source}: an agent needs a name and a description. Add them.`);
  if (!/^[^-:][^:]{0,255}$/.test(name)) {
    throw new UserError(`${source}: an agent's name has no ":" or leading "-", and at most 256 characters. Rename it.`);
  }
  const mode = data.permissionMode === "manual" ? "default" : fields.text(data.permissionMode);
  const permissionMode = PERMISSION_MODES.find((known) => known === mode);
  if (mode && !permissionMode) report("warning", `there is no permission mode "${mode}", so it follows its parent's.`);
  for (const key of UNSUPPORTED_AGENT_FIELDS.filter((key) => key in data)) {
    report("unsupported", `rein does not support ${key} in an agent, which runs without it.`);
  }
  const tools = fields.list(data.tools);
  return {
    name,
    description: description.replaceAll("\\n", "\n"),
    source,
    tools: tools?.includes("*") ? undefined : tools,
    disallowedTools: fields.list(data.disallowedTools ?? data["disallowed-tools"]),
    model: fields.model(data.model, (message) => report("warning", message)),
    effort: fields.effort(data.effort),
    permissionMode,
    skills: fields.list(data.skills),
    hooks: data.hooks ?? undefined,
    mcpServers: data.mcpServers ?? undefined,
    maxTurns: Number(data.maxTurns) >= 1 ? Math.floor(Number(data.maxTurns)) : undefined,
    background: fields.flag(data.background),
    isolation: data.isolation === "worktree" ? "worktree" : undefined,
    omitClaudeMd: fields.flag(data.omitClaudeMd),
    color: fields.text(data.color),
  };
}

/** The first paragraph, for a file that does not describe itself. */
function summary(body: string): string | undefined {
  const [paragraph = ""] = body.trimStart().split(/\n\s*\n/, 1);
  return oneLine(paragraph.replace(/^#+\s*/, ""), SUMMARY_CHARS) || undefined;
}
