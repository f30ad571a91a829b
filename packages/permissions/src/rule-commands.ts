// The text of /permissions and /add-dir.
import { resolve } from "node:path";
import { type PermissionUpdate, type Session, UserError } from "@rein/core";
import { expandHome, settingsPath } from "@rein/settings";
import { isDirectory } from "./locate.ts";
import type { Policy } from "./policy.ts";
import { BEHAVIORS, FLAGS, SESSION } from "./rule-book.ts";
import { applyUpdate } from "./updates.ts";

type Destination = PermissionUpdate["destination"];

const USAGE = "Use /permissions allow|ask|deny RULE [--user|--project|--session], or /permissions remove RULE.";
const DESTINATIONS: Record<string, Destination> = {
  user: "userSettings",
  project: "projectSettings",
  local: "localSettings",
  session: "session",
};

/** The places that rein may write, by the name that their rules carry. */
function writablePlaces({ config }: Policy): Map<string, Destination> {
  return new Map([
    [settingsPath(config, "user"), "userSettings"],
    [settingsPath(config, "project"), "projectSettings"],
    [settingsPath(config, "local"), "localSettings"],
    [SESSION, "session"],
    [FLAGS, "cliArg"],
  ]);
}

export function listRules(policy: Policy, session: Session): string {
  const rules = policy.book.of(session);
  const lines = [`Mode: ${session.mode}`, `Working directories: ${[session.root, ...session.directories].join(", ")}`];
  for (const [source, group] of Map.groupBy(
    BEHAVIORS.flatMap((behavior) => rules[behavior]),
    (rule) => rule.source,
  )) {
    lines.push("", `From ${source}:`, ...group.map(({ behavior, text }) => `  ${behavior.padEnd(5)}  ${text}`));
  }
  return lines.join("\n");
}

export async function permissionsCommand(args: string, policy: Policy, session: Session): Promise<string> {
  if (args.trim() === "") return `${listRules(policy, session)}\n\n${USAGE}`;
  const [, verb, text = "", scope = "local"] =
    /^(\w+)\s+(.+?)(?:\s+--(user|project|local|session))?$/s.exec(args.trim()) ?? [];
  const rules = [{ toolName: text }];
  const places = writablePlaces(policy);

  const behavior = BEHAVIORS.find((name) => name === verb);
  const destination = DESTINATIONS[scope];
  if (behavior && destination) {
    if (behavior === "allow" && policy.book.managedOnly)
      throw new UserError("Managed settings permit only their own allow rules. Ask your administrator.");
    await applyUpdate({ type: "addRules", behavior, rules, destination }, session, policy);
    return `Added the ${behavior} rule ${text} to ${[...places].find(([, place]) => place === destination)?.[0]}.`;
  }
  if (verb !== "remove") throw new UserError(USAGE);

  const found = BEHAVIORS.flatMap((name) => policy.book.shared[name]).filter((rule) => rule.text === text);
  if (found.length === 0) throw new UserError(`There is no rule ${text}. Type /permissions for the list.`);
  const lines: string[] = [];
  for (const { behavior, source } of found) {
    const destination = places.get(source);
    if (destination) await applyUpdate({ type: "removeRules", behavior, rules, destination }, session, policy);
    lines.push(
      destination
        ? `Removed the ${behavior} rule ${text} from ${source}.`
        : `The ${behavior} rule ${text} stays: it comes from ${source}, which rein does not change.`,
    );
  }
  return lines.join("\n");
}

export async function addDirectoryCommand(args: string, policy: Policy, session: Session): Promise<string> {
  const [, written = "", save] = /^(.*?)(\s+--save)?$/s.exec(args.trim()) ?? [];
  if (written === "") throw new UserError("Name a directory: /add-dir PATH [--save].");
  const path = resolve(session.cwd, expandHome(written.replace(/^(["'])(.*)\1$/s, "$2"), policy.config.paths.home));
  if (!isDirectory(path)) throw new UserError(`${path} is not a directory. Check the path.`);
  await applyUpdate(
    { type: "addDirectories", directories: [path], destination: save ? "localSettings" : "session" },
    session,
    policy,
  );
  session.remind({ kind: "environment", role: "system", text: `The user added a working directory: ${path}` });
  return `Added ${path} as a working directory${save ? "" : " for this session"}.`;
}
