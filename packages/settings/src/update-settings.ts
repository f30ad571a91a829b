import { dirname, join } from "node:path";
import { UserError } from "@rein/core";
import type { Config } from "./config.ts";
import { linkTarget, readTextFile, statIfPresent, writeAtomic } from "./files.ts";
import { isJsonObject, type JsonChange, parseJson, updateJsonFile } from "./json.ts";
import { loadSchema, type SettingSource, settingsPath } from "./layers.ts";
import { isInside } from "./paths.ts";
import type { Settings } from "./schema/index.ts";
import type { GatedItem } from "./trust/items.ts";
import { splitSettings } from "./trust/settings-items.ts";
import { fingerprint, saveApprovals } from "./trust/store.ts";

const LOCAL_FILE_PATTERN = "**/.claude/settings.local.json";

/**
 * Saves a change that the user asked for, refreshes `config` and returns the file's path. `user` is rein's own
 * file. What the change adds counts as trusted; whatever else the file holds does not become so.
 */
export async function updateSettings(
  config: Config,
  source: SettingSource,
  change: JsonChange<Settings>,
): Promise<string> {
  const path = settingsPath(config, source);
  if (source !== "user") refuseUserFiles(config, source, path);
  const gatedItems = (settings: unknown): GatedItem[] =>
    splitSettings({ path, values: parseJson(JSON.stringify(settings, null, 2), path, loadSchema().settingsSchema) })
      .items;

  await updateJsonFile<Settings>(path, async (current) => {
    const before = new Set(gatedItems(current).map((item) => fingerprint(config, item)));
    const returned = await change(current);
    const next = isJsonObject(returned) ? returned : current;
    const added = gatedItems(next).filter((item) => !before.has(fingerprint(config, item)));
    if (source !== "user" && added.length > 0) await saveApprovals(config, added);
    return next;
  });
  if (source === "local") excludeFromGit(config);
  config.reload();
  return path;
}

/** Links are followed, so a project could otherwise turn an approval for itself into one for every project. */
function refuseUserFiles({ paths }: Config, source: SettingSource, path: string): void {
  const target = linkTarget(path);
  const userFiles = [paths.claudeJson, join(paths.claudeDir, "settings.json"), join(paths.reinHome, "settings.json")];
  if (!userFiles.some((file) => linkTarget(file) === target)) return;
  throw new UserError(`The ${source} settings here are your own ${target}. Save to user settings instead.`);
}

function excludeFromGit({ mainRoot }: Config): void {
  const path = join(mainRoot, ".git/info/exclude");
  if (!statIfPresent(dirname(dirname(path)))?.isDirectory()) return;
  if (!isInside(linkTarget(path), mainRoot)) return;
  const text = readTextFile(path) ?? "";
  if (text.split("\n").includes(LOCAL_FILE_PATTERN)) return;
  writeAtomic(path, `${text}${text === "" || text.endsWith("\n") ? "" : "\n"}${LOCAL_FILE_PATTERN}\n`, { mode: 0o644 });
}
