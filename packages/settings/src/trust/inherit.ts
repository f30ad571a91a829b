import { existsSync } from "node:fs";
import { messageOf } from "@rein/core";
import type { Config } from "../config.ts";
import type { Layer } from "../layers.ts";
import { directoriesBetween } from "../paths.ts";
import { serverChoice, serverNameOf } from "./server-choices.ts";
import { recordPath, saveApprovals } from "./store.ts";
import { readsProjectFiles } from "./trust.ts";

/**
 * Takes over Claude Code's trust in a project that rein sees for the first time, pinned to what the project holds
 * now, but for the MCP servers that were not approved there. True if that approved anything.
 */
export async function inheritTrust(config: Config, layers: readonly Layer[]): Promise<boolean> {
  const { items } = config.trust;
  if (!readsProjectFiles(config) || !existsSync(config.paths.claudeJson) || existsSync(recordPath(config)))
    return false;
  // A project with nothing to approve is recorded too, or a hook pulled later would pass as first sight.
  if (items.length > 0 && !isTrustedInClaudeCode(config)) return false;
  const approved = items.filter((item) => {
    const server = serverNameOf(item);
    return server === undefined || serverChoice(config, layers, server) === "approved";
  });
  try {
    await saveApprovals(config, approved);
    return approved.length > 0;
  } catch (error) {
    if (items.length > 0) config.warnings.push(messageOf(error));
    return false;
  }
}

/** Claude Code's trust reaches subdirectories but not nested repositories, and never lasts for the home directory. */
function isTrustedInClaudeCode(config: Config): boolean {
  const top = config.isGitRepository ? config.projectRoot : "/";
  return [config.mainRoot, ...directoriesBetween(top, config.cwd)].some(
    (directory) =>
      directory !== config.realHome && config.claudeState().projects[directory]?.hasTrustDialogAccepted === true,
  );
}
