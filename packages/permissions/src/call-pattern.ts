import { type Access, type JsonObject, matchesWildcards } from "@rein/core";
import { matchesPhrase, namesTool, type Rule } from "./rule.ts";

/** All that rules need to know of a call. */
export interface Request {
  name: string;
  input: JsonObject;
  access: Access;
}

const MAIN_FIELDS = new Set(["command", "file_path", "path", "notebook_path", "url"]);

/** Whether a rule covers a call by its tool, host, subject or a parameter. Paths and commands are matched elsewhere. */
export function matchesCall(rule: Rule, { name, input, access }: Request): boolean {
  const { content, behavior } = rule;
  if (content === undefined) return namesTool(rule, name) || (rule.tool === "Read" && access.kind === "read");
  if (!namesTool(rule, name)) return false;
  const restricts = behavior !== "allow";
  if (restricts && matchesParameter(content, input)) return true;
  if (access.kind === "fetch") return matchesUrl(content, access.url, restricts);
  if (!("subject" in access) || access.subject === undefined) return false;
  if (matchesPhrase(content, access.subject)) return true;
  // `Skill(deploy)` is about the skill, whatever its arguments; a deny also catches `kit:deploy`.
  const subjects = [access.subject, ...(restricts ? [access.subject.replace(/^\S*:/, "")] : [])];
  return restricts && subjects.some((text) => matchesPhrase(content, text) || matchesPhrase(`${content} *`, text));
}

function matchesParameter(content: string, input: JsonObject): boolean {
  const [, key = "", pattern = ""] = /^(\w+):\s*(.*)$/s.exec(content) ?? [];
  const value = Object.hasOwn(input, key) && !MAIN_FIELDS.has(key) ? input[key] : undefined;
  return value !== undefined && typeof value !== "object" && matchesWildcards(pattern, String(value));
}

export function hostOf(url: string): string | undefined {
  return URL.parse(url)?.hostname.replace(/\.+$/, "");
}

function matchesUrl(content: string, url: string, restricts: boolean): boolean {
  const host = hostOf(url);
  if (!host) return restricts;
  // People also write a bare host or an address, and a deny should hold all the same.
  if (!content.startsWith("domain:") && !restricts) return false;
  const written = content.replace(/^domain:\s*|^\w+:\/\//, "").replace(/\.+$/, "");
  const pattern = (restricts && hostOf(`http://${written}`)) || written.toLowerCase();
  if (pattern === "*") return true;
  const labels = host.split(".");
  const wanted = pattern.split(".");
  if (wanted[0] === "*" && labels.length > wanted.length) labels.splice(0, labels.length - wanted.length);
  return labels.length === wanted.length && wanted.every((label, i) => matchesWildcards(label, labels[i] ?? ""));
}
