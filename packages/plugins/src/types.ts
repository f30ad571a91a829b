import type { AgentDefinition, Extensions, PluginOrigin } from "@rein/core";

/** Something that did not load (`error`), that rein cannot run (`unsupported`), or that was read otherwise than written. */
export interface Problem {
  type: "error" | "unsupported" | "warning";
  /** Names the file, the cause and the next step. */
  message: string;
  /** The plugin's id, if one is concerned. */
  plugin?: string;
}

/** `added` is an `--add-dir`. */
export type Origin = "managed" | "user" | "project" | "added" | "plugin";

/** What listing a skill or command needs. The rest is read from its file when it is invoked. */
export interface SkillRecord {
  name: string;
  aliases?: string[];
  description: string;
  path: string;
  argumentHint?: string;
  userOnly?: boolean;
  modelOnly?: boolean;
  /** The model hears of it only once a matching file has been touched. */
  paths?: string[];
}

export interface Skill extends SkillRecord {
  origin: Origin;
  plugin?: Plugin;
  nameOnly?: boolean;
}

export type AgentRecord = Omit<AgentDefinition, "prompt">;

export interface Definitions {
  /** Skills come before commands, and of two with one name the earlier counts. */
  skills: SkillRecord[];
  agents: AgentRecord[];
  problems: Problem[];
}

export interface Plugin extends PluginOrigin {
  /** The values for `${user_config.key}`. */
  options: Record<string, { value: string; sensitive: boolean }>;
}

/** Everything that plugins and definition folders bring to a run. */
export interface Catalogue extends Omit<Extensions, "agents"> {
  readonly skills: readonly Skill[];
  readonly agents: readonly AgentDefinition[];
  readonly problems: readonly Problem[];
}
