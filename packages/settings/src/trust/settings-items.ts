import type { JsonObject } from "@rein/core";
import { isJsonObject } from "../json.ts";
import { type Layer, loadSchema } from "../layers.ts";
import type { Settings } from "../schema/index.ts";
import { type GatedItem, gatedItem } from "./items.ts";

/** Keys that can only restrict, or change wording and looks. Every other key that rein reads waits for trust. */
const HARMLESS = new Set(
  `$schema alwaysThinkingEnabled attribution autoCompactEnabled claudeMdExcludes deniedMcpServers
  disabledMcpjsonServers editorMode effortLevel includeCoAuthoredBy includeGitInstructions language outputStyle
  preferredNotifChannel respectGitignore spinnerTipsEnabled spinnerVerbs theme verbose
  permissions.ask permissions.deny permissions.disableAutoMode permissions.disableBypassPermissionsMode
  sandbox.filesystem.deny sandbox.filesystem.denyRead sandbox.filesystem.denyWrite
  sandbox.network.deniedDomains sandbox.network.deny`.split(/\s+/),
);

// A slash in a model's name picks another provider.
export const staysWithProvider = (value: unknown): boolean => !String(value).includes("/");
const isTrue = (value: unknown): boolean => value === true;

const HARMLESS_WHEN = new Map<string, (value: unknown) => boolean>([
  ["model", staysWithProvider],
  ["fallbackModel", staysWithProvider],
  ["autoMemoryEnabled", (value) => value === false],
  ["disableSkillShellExecution", isTrue],
  ["permissions.blockReadsOutsideWorkingDirectories", isTrue],
  ["permissions.blockWritesOutsideWorkingDirectories", isTrue],
  ["permissions.denyInsteadOfPrompting", isTrue],
  ["permissions.defaultMode", (value) => value === "plan" || value === "default"],
  ["sandbox.allowUnsandboxedCommands", (value) => value === false],
  ["sandbox.autoAllowBashIfSandboxed", (value) => value === false],
]);

/** Objects whose keys are judged one by one. */
const GROUPS = new Set(["permissions", "sandbox", "sandbox.filesystem", "sandbox.network", "enabledPlugins", "limits"]);

/** Splits a project's settings into what applies at once and what waits for trust. */
export function splitSettings({ path, values }: Pick<Layer, "path" | "values">): {
  safe: Settings;
  items: GatedItem[];
} {
  const known = loadSchema().settingsSchema.shape;
  const items: GatedItem[] = [];
  const split = (group: JsonObject, prefix: string): JsonObject => {
    const safe: JsonObject = {};
    for (const [name, value] of Object.entries(group)) {
      const key = prefix + name;
      if (value === undefined || (prefix === "" && !Object.hasOwn(known, name))) continue;
      if (HARMLESS.has(key) || HARMLESS_WHEN.get(key)?.(value)) safe[name] = value;
      else if (GROUPS.has(key) && isJsonObject(value)) safe[name] = split(value, `${key}.`);
      else items.push(...keyItems(key, value, path));
    }
    return safe;
  };
  return { safe: split(values, "") as Settings, items };
}

function keyItems(key: string, value: unknown, file: string): GatedItem[] {
  if (key === "hooks") return hookItems(value, file);
  if (key === "env" && isJsonObject(value)) {
    return Object.entries(value).map(([name, text]) => gatedItem("env", file, `${name}=${text}`));
  }
  return listOf(value).map((entry) => gatedItem(key, file, entry));
}

export function hookItems(hooks: unknown, file: string): GatedItem[] {
  if (!isJsonObject(hooks)) return [gatedItem("hooks", file, hooks)];
  return Object.entries(hooks).flatMap(([event, groups]) =>
    listOf(groups).flatMap((group) => {
      const { hooks: handlers = group, ...conditions } = isJsonObject(group) ? group : {};
      return listOf(handlers).map((handler) => ({
        ...gatedItem(`${event} hook`, file, commandLine(handler)),
        pinned: JSON.stringify([conditions, handler]),
      }));
    }),
  );
}

/** A hook or server as the command that it runs. Anything with more to it is shown whole. */
export function commandLine(definition: unknown): unknown {
  if (!isJsonObject(definition)) return definition;
  const { type: _type, timeout: _timeout, statusMessage: _status, command, args = [], ...rest } = definition;
  if (typeof command !== "string") return definition;
  return [command, ...listOf(args), ...(Object.keys(rest).length > 0 ? [JSON.stringify(rest)] : [])].join(" ");
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [value];
}
