import { type HookSource, lazy } from "@rein/core";
import { isJsonObject } from "@rein/settings";
import * as z from "zod";
import { HOOK_EVENTS } from "./events.ts";
import { type Hook, handlerSchema } from "./handler.ts";

export interface ReadHooks {
  hooks: Hook[];
  /** Hooks that were meant to run, and cannot be understood. */
  errors: string[];
  /** Hooks for moments that rein does not have. */
  warnings: string[];
}

const groupsSchema = lazy(() => z.array(z.object({ matcher: z.string().nullish(), hooks: z.array(z.unknown()) })));

/** Reads what it can: one bad handler leaves its neighbours working. */
export function readHooks({ label, hooks, plugin }: HookSource): ReadHooks {
  const read: ReadHooks = { hooks: [], errors: [], warnings: [] };
  const refuse = (path: PropertyKey[], problem: string): void => {
    read.errors.push(`${label}: ${z.core.toDotPath(["hooks", ...path])}: ${problem}. Correct or remove it.`);
  };
  const refuseIssue = (path: PropertyKey[], { issues: [issue] }: z.ZodError): void =>
    refuse([...path, ...(issue?.path ?? [])], issue?.message ?? "Invalid input");

  if (!isJsonObject(hooks)) refuse([], "Expected an object of events");
  for (const [event, value] of Object.entries(isJsonObject(hooks) ? hooks : {})) {
    if (!Object.hasOwn(HOOK_EVENTS, event)) {
      read.warnings.push(`${label}: rein has no ${event} event, so those hooks will not run.`);
      continue;
    }
    const groups = groupsSchema().safeParse(value);
    if (groups.error) refuseIssue([event], groups.error);
    for (const [groupIndex, group] of (groups.data ?? []).entries()) {
      const matcher = (HOOK_EVENTS[event]?.matchOn && group.matcher) || undefined;
      const matches = compileMatcher(matcher);
      if (!matches) {
        refuse([event, groupIndex, "matcher"], `"${matcher}" is neither a list of names nor a regular expression`);
        continue;
      }
      for (const [index, raw] of group.hooks.entries()) {
        const handler = handlerSchema().safeParse(raw);
        if (handler.error) refuseIssue([event, groupIndex, "hooks", index], handler.error);
        else read.hooks.push({ event, matcher, matches, handler: handler.data, source: label, plugin });
      }
    }
  }
  return read;
}

function compileMatcher(matcher: string | undefined): ((value: string) => boolean) | undefined {
  if (!matcher || matcher === "*") return () => true;
  if (/^[\w\- ,|]+$/.test(matcher)) {
    const names = new Set(matcher.split(/[|,]/).map((name) => name.trim()));
    return (value) => names.has(value);
  }
  try {
    const pattern = new RegExp(matcher);
    return (value) => pattern.test(value);
  } catch {
    return undefined;
  }
}
