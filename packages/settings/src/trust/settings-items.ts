import type { JsonObject } from "@rein/core";
import { isJsonObject } from "../json.ts";
import { type Layer, loadSchema } from "../layers.ts";
import type { Settings } from "../schema/index.ts";
import { type GatedItem, gatedItem } from "./items.ts";

/** Keys that can only restrict, or change wording and looks. Every other key that rein reads waits for trust. */
const HARMLESS = new Set(
  `$schema alwaysThinkingEnabled attribution autoCompactEnabled claudeMdExcludes cleanupPeriodDays
  deniedMcpServers disabledMcpjsonServers effortLevel includeCoAuthoredBy includeGitInstructions language outputStyle
  preferredNotifChannel respectGitignore spinnerVerbs theme verbose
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
const GROUPS = new Set([
  "env",
  "hooks",
  "permissions",
  "sandbox",
  "sandbox.filesystem",
  "sandbox.network",
  "enabledPlugins",
  "limits",
]);

/** Lists what needs trust in a project's settings, and gives the settings without what `covers` does not accept. */
export function splitSettings(
  { path, values }: Pick<Layer, "path" | "values">,
  covers: (item: GatedItem) => boolean = () => false,
): { usable: Settings; items: GatedItem[] } {
  const known = loadSchema().settingsSchema.shape;
  const items: GatedItem[] = [];
  const admit = (...found: GatedItem[]): boolean => {
    items.push(...found);
    return found.every(covers);
  };

  const filter = (key: string, value: unknown): unknown => {
    if (value === undefined || HARMLESS.has(key) || HARMLESS_WHEN.get(key)?.(value)) return value;
    if (key.startsWith("env.")) return admit(gatedItem("env", path, `${key.slice(4)}=${value}`)) ? value : undefined;
    if (key.startsWith("hooks.")) {
      return nonEmpty(listOf(value).filter((group) => admit(...hookItems({ [key.slice(6)]: group }, path))));
    }
    if (GROUPS.has(key) && isJsonObject(value)) return nonEmpty(filterObject(Object.entries(value), `${key}.`));
    if (Array.isArray(value)) return nonEmpty(value.filter((entry) => admit(gatedItem(key, path, entry))));
    return admit(gatedItem(key, path, value)) ? value : undefined;
  };
  const filterObject = (entries: [string, unknown][], prefix: string): JsonObject =>
    Object.fromEntries(
      entries.map(([name, value]) => [name, filter(prefix + name, value)]).filter(([, kept]) => kept !== undefined),
    );

  const read = Object.entries(values).filter(([name]) => Object.hasOwn(known, name));
  return { usable: filterObject(read, "") as Settings, items };
}

function nonEmpty<T extends object>(value: T): T | undefined {
  return Object.keys(value).length > 0 ? value : undefined;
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
