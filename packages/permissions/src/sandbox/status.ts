import type { Session } from "@rein/core";
import type { Config } from "@rein/settings";
import type { PathPattern } from "../path-pattern.ts";
import type { RuleSet } from "../rule-book.ts";
import { type PathRules, writablePaths } from "./mounts.ts";
import { configuredPaths, excludedCommands, networkPolicy } from "./settings.ts";

export interface StatusOptions {
  config: Config;
  session: Session;
  rules: RuleSet;
  pathRules: PathRules;
}

export function describeLimits({ config, session, rules, pathRules }: StatusOptions): string {
  const { allowedDomains, deniedDomains } = networkPolicy(config, rules);
  const configured = configuredPaths(config);
  const spelled = (patterns: PathPattern[]): string[] =>
    patterns.map(({ base, glob }) => (glob ? `${base}/${glob}` : base));
  const lists = {
    Writable: [...writablePaths(config, session, pathRules), "$TMPDIR"],
    "Not writable": spelled([...configured.denyWrite, ...pathRules.denyEdit]),
    "Not readable": spelled([...configured.denyRead, ...pathRules.denyRead]),
    "Allowed hosts": allowedDomains,
    "Denied hosts": deniedDomains,
    "Excluded commands": excludedCommands(config),
  };
  return Object.entries(lists)
    .map(([name, items]) => `${name}: ${[...new Set(items)].join(", ") || "none"}`)
    .join("\n");
}
