import type { PermissionUpdate } from "@rein/core";
import { formatRule } from "./rule.ts";

/** What an "always" answer would do, as a phrase: `always allow Bash(make *)`. */
export function describeUpdate(update: PermissionUpdate): string {
  if (update.type === "setMode") {
    return update.mode === "acceptEdits" ? "accept edits from now on" : `switch to ${update.mode} mode`;
  }
  const removes = update.type.startsWith("remove");
  if ("directories" in update) return `${removes ? "leave" : "work in"} ${update.directories.join(", ")}`;
  const rules = update.rules.map(formatRule);
  return `${removes ? "no longer" : "always"} ${update.behavior} ${rules.join(", ")}`;
}
