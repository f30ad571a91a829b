import { resolve } from "node:path";
import { lineage, type PermissionMode, type Permissions, type Session, UserError } from "@rein/core";
import type { FileAccess, OpenPath } from "@rein/permissions/file-rules";
import { isDirectory } from "@rein/permissions/locate";
import type { PathPattern } from "@rein/permissions/path-pattern";
import { Policy } from "@rein/permissions/policy";
import { pathKind } from "@rein/permissions/rule";
import { claudeMemoryDirectory, expandHome, memoryDirectory } from "@rein/settings";
import type { Command, Feature } from "../feature.ts";
import type { Runtime } from "../runtime.ts";

export interface PermissionsFeature extends Feature, Permissions {
  readonly policy: Policy;
  startingMode(): PermissionMode;
  startingDirectories(): string[];
  /** Takes a mode as it is typed, and throws UserError for one that cannot be selected. */
  selectMode(name: string): PermissionMode;
  /** The modes that Shift+Tab goes through, in order. */
  modeCycle(): PermissionMode[];
  /** Lets tools use a folder or file without a question, as a skill's folder needs. Denies still win. */
  allowDirectory(path: string, access: FileAccess): void;
  /** The path rules, for the sandbox's mounts. A pattern covers `base/glob` and all beneath it. */
  pathRules(session: Session): Record<"denyRead" | "denyEdit" | "allowEdit", PathPattern[]>;
}

export function permissionsFeature(runtime: Runtime): PermissionsFeature {
  const { config, options } = runtime;
  const registered = new Map<string, OpenPath>();
  const absolute = (path: string): string => resolve(config.cwd, expandHome(path, config.paths.home));

  function openPaths(session: Session): OpenPath[] {
    const memory = memoryDirectory(config);
    const readable = [
      ...lineage(session).flatMap(({ transcript }) => [transcript.directory, ...transcript.inheritedDirectories]),
      claudeMemoryDirectory(config),
    ];
    return [
      ...registered.values(),
      ...readable.map((path): OpenPath => ({ path, access: "read" })),
      ...(memory ? [{ path: memory, access: "edit" } as const] : []),
    ];
  }

  const policy = new Policy(config, {
    ...options,
    openPaths,
    warn: (text) => runtime.warn(text),
    sandbox: () => runtime.sandbox,
    ripgrep: async () => (await import("@rein/search/programs")).searchProgramPath("rg"),
  });

  const texts = (): Promise<typeof import("@rein/permissions/rule-commands")> =>
    import("@rein/permissions/rule-commands");
  const commands: Command[] = [
    {
      name: "permissions",
      aliases: ["allowed-tools"],
      description: "List, add or remove permission rules",
      argumentHint: "[allow|ask|deny|remove RULE]",
      run: async (args, { session }) => ({ text: await (await texts()).permissionsCommand(args, policy, session) }),
    },
    {
      name: "add-dir",
      description: "Add a working directory",
      argumentHint: "PATH [--save]",
      run: async (args, { session }) => ({ text: await (await texts()).addDirectoryCommand(args, policy, session) }),
    },
  ];

  return {
    policy,
    judge: (call, session, hookSays) => policy.judge(call, session, hookSays),
    hides: (toolName) => policy.hides(toolName),
    unreadable: (session) => policy.unreadable(session),
    matches: (rule, call, session) => policy.matches(rule, call, session),
    apply: (updates, session) => policy.apply(updates, session),
    grant: (rules, session) => policy.grant(rules, session),
    startingMode: () => policy.modes.starting,
    selectMode: (name) => policy.modes.select(name),
    modeCycle: () => policy.modes.cycle(),
    allowDirectory: (path, access) => void registered.set(`${access} ${path}`, { path: resolve(path), access }),

    startingDirectories() {
      const missing = options.addDirectories?.find((path) => !isDirectory(absolute(path)));
      if (missing !== undefined) throw new UserError(`--add-dir: ${missing} is not a directory. Check the path.`);
      const configured = config.settings.permissions?.additionalDirectories ?? [];
      return [...new Set([...(options.addDirectories ?? []), ...configured].map(absolute))];
    },

    pathRules(session) {
      const files = policy.files(session);
      const patterns = (behavior: "allow" | "deny", kind: FileAccess): PathPattern[] =>
        (behavior === "allow" ? files.allowances() : files.restrictions())
          .filter(({ rule }) => rule.behavior === behavior && pathKind(rule) === kind)
          .flatMap((pinned) => pinned.patterns);
      return {
        denyRead: patterns("deny", "read"),
        denyEdit: patterns("deny", "edit"),
        allowEdit: patterns("allow", "edit"),
      };
    },

    commands: () => commands,
  };
}
