export type { ClaudeProjectState, ClaudeState } from "./claude-state.ts";
export { type Config, type ConfigChanges, type ConfigOptions, loadConfig } from "./config.ts";
export { tryLock, withFileLock } from "./file-lock.ts";
export {
  changeStamp,
  ensurePrivateDirectory,
  readableEntries,
  readTextFile,
  statIfPresent,
  writeAtomic,
} from "./files.ts";
export { type Frontmatter, parseFrontmatter } from "./frontmatter.ts";
export { type GitOptions, type GitResult, gitConfigVariables, runGit } from "./git.ts";
export { matchesAny, matchesPaths } from "./globs.ts";
export { isJsonObject, parseJson, readJsonFile, updateJsonFile } from "./json.ts";
export { isProjectLayer, type Layer, type LayerSource, type SettingSource, settingsPath } from "./layers.ts";
export { type LimitName, type Limits, limitTable } from "./limits/index.ts";
export { updateOrganisationLimits } from "./limits/resolve.ts";
export { claudeMemoryDirectory, memoryDirectory } from "./memory-directory.ts";
export {
  directoriesBetween,
  type Environment,
  expandHome,
  isInside,
  type Paths,
  projectSlug,
  realPath,
} from "./paths.ts";
export { worktreesFolder } from "./project.ts";
export type { Settings } from "./schema/index.ts";
export { trySignal } from "./signals.ts";
export { isSwitchedOn } from "./switches.ts";
export { describeItem, type GatedItem } from "./trust/items.ts";
export { claudeProjects } from "./trust/server-choices.ts";
export { describeItems, isTrustedFile, requireTrust, serverRefusal, type Trust, trustProject } from "./trust/trust.ts";
export { updateSettings } from "./update-settings.ts";
