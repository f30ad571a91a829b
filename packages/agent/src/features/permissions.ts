import type { PermissionMode, Permissions } from "@rein/core";
import type { Feature } from "../feature.ts";
import type { Runtime } from "../runtime.ts";

export interface PermissionsFeature extends Feature, Permissions {
  startingMode(): PermissionMode;
  startingDirectories(): string[];
  /** Takes a mode as it is typed, and throws UserError for one that cannot be selected. */
  selectMode(name: string): PermissionMode;
}

export function permissionsFeature(_runtime: Runtime): PermissionsFeature {
  return {
    startingMode: () => "default",
    startingDirectories: () => [],
    selectMode: () => "default",
    judge: () => ({ behavior: "deny", reason: "No rules are loaded." }),
    hides: () => false,
    unreadable: () => undefined,
    matches: () => true,
    apply: async () => {},
    grant: () => () => {},
  };
}
