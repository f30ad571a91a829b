import { type JsonObject, UserError } from "@rein/core";
import { type Config, isJsonObject } from "@rein/settings";
import { managedValues } from "./places.ts";

/** Throws if an administrator has ruled out this marketplace. `source` is asked for only when there is a rule. */
export function requireAllowedMarketplace(config: Config, name: string, source: () => unknown): void {
  const lists = [...managedValues(config, "strictKnownMarketplaces"), ...managedValues(config, "allowedMarketplaces")];
  const blocked = managedValues(config, "blockedMarketplaces").flat();
  if (lists.length === 0 && blocked.length === 0) return;
  const given = source();
  const subject = isJsonObject(given) ? given : {};
  const isBlocked = blocked.some((rule) => matches(rule, subject, false));
  if (!isBlocked && (lists.length === 0 || lists.flat().some((rule) => matches(rule, subject, true)))) return;
  const key = isBlocked ? "blockedMarketplaces" : "strictKnownMarketplaces";
  throw new UserError(`Your administrator does not allow the marketplace ${name} (${key}). Ask them to allow it.`);
}

/** An allowance covers only the ref and path that it names; a block that names none covers all. */
function matches(rule: JsonObject, source: JsonObject, exact: boolean): boolean {
  const address = addressOf(source);
  const local = source.source === "directory" || source.source === "file";
  if (rule.source === "hostPattern")
    return !local && new RegExp(String(rule.hostPattern)).test(address.split("/")[0] ?? "");
  if (rule.source === "pathPattern") return local && new RegExp(String(rule.pathPattern)).test(address);
  const same = (key: string): boolean => rule[key] === source[key] || (!exact && rule[key] === undefined);
  return addressOf(rule) === address && (local || (same("ref") && same("path")));
}

/** One spelling for the many ways to write a repository: `host/owner/name`. */
function addressOf({ source, repo, url, path, package: name }: JsonObject): string {
  if (source === "directory" || source === "file") return String(path).replace(/\/+$/, "");
  const written = String(source === "github" ? `github.com/${repo}` : (url ?? name ?? source));
  const parsed = written.includes("://") ? URL.parse(written) : null;
  const bare = parsed ? parsed.hostname + parsed.pathname : written.replace(/^(?:[^@/]+@)?([^/:]+):\/?/, "$1/");
  return bare.replace(/(\.git)?\/*$/, "").toLowerCase();
}
