import { resolve } from "node:path";
import { lineage, type PermissionUpdate, type Session, UserError } from "@rein/core";
import { type Config, expandHome, type Settings, updateSettings } from "@rein/settings";
import type { Modes } from "./modes.ts";
import { formatRule, parseRule } from "./rule.ts";
import type { RuleBook } from "./rule-book.ts";

const SOURCES = { userSettings: "user", projectSettings: "project", localSettings: "local" } as const;

type SavedPermissions = NonNullable<Settings["permissions"]>;

/** An answer given for a subagent holds for the conversations above it too. */
export async function applyUpdate(
  update: PermissionUpdate,
  session: Session,
  { config, book, modes }: { config: Config; book: RuleBook; modes: Modes },
): Promise<void> {
  const { destination } = update;
  const save = async (change: (saved: SavedPermissions) => SavedPermissions): Promise<void> => {
    if (destination === "session" || destination === "cliArg") return;
    await updateSettings(config, SOURCES[destination], (settings) => {
      const saved = settings.permissions ?? {};
      return { ...settings, permissions: { ...saved, ...change(saved) } };
    });
  };

  if (update.type === "setMode") {
    const mode = modes.select(update.mode);
    const before = session.mode;
    for (const one of lineage(session)) if (one.mode === before) one.mode = mode;
    return save(() => ({ defaultMode: mode }));
  }
  if ("directories" in update) {
    const paths = update.directories.map((path) => resolve(session.root, expandHome(path, config.paths.home)));
    const edit = editor(update.type === "addDirectories" ? "add" : "remove", paths);
    for (const one of lineage(session)) one.directories = edit(one.directories);
    return save((saved) => ({ additionalDirectories: edit(saved.additionalDirectories) }));
  }
  const { behavior, type } = update;
  const texts = update.rules.map(formatRule);
  const unreadable = texts.find((text) => !parseRule(text, behavior, { source: destination, anchor: config.cwd }));
  if (unreadable !== undefined && type !== "removeRules") {
    throw new UserError(`${JSON.stringify(unreadable)} is not a rule. Write it as Tool or Tool(pattern).`);
  }
  const edit = type === "replaceRules" ? () => texts : editor(type === "addRules" ? "add" : "remove", texts);
  if (destination === "session" || destination === "cliArg") book.change(destination, behavior, edit);
  return save((saved) => ({ [behavior]: edit(saved[behavior]) }));
}

function editor(action: "add" | "remove", items: string[]): (list?: string[]) => string[] {
  return (list = []) =>
    action === "add" ? [...new Set([...list, ...items])] : list.filter((item) => !items.includes(item));
}
