import { EFFORTS, type Effort, splitRules, UserError } from "@rein/core";
import { type Config, type Frontmatter, parseFrontmatter } from "@rein/settings";

// Frontmatter is written by hand for many programs, so each reader takes every spelling that has one meaning.

export function readDefinition(config: Config, path: string): Frontmatter {
  const source = config.texts.read(path, config.limits.definitionMaxBytes);
  if (source === undefined) throw new UserError(`${path} is gone. Run /reload-plugins.`);
  if (source.includes("\0")) throw new UserError(`${path} is not UTF-8 text. Save it as UTF-8.`);
  return parseFrontmatter(source);
}

export function text(value: unknown): string | undefined {
  return typeof value === "string" || typeof value === "number" ? String(value).trim() || undefined : undefined;
}

export function flag(value: unknown): boolean | undefined {
  const word = String(value).trim().toLowerCase();
  return /^(true|yes|on|1)$/.test(word) ? true : /^(false|no|off|0)$/.test(word) ? false : undefined;
}

/** A YAML list, or text with commas or spaces. An empty list is not the same as none. */
export function list(value: unknown): string[] | undefined {
  if (Array.isArray(value)) return splitRules(value.flatMap((item) => text(item) ?? []).join(","));
  const written = text(value);
  if (written === undefined) return undefined;
  // A list in brackets that YAML refused, as it does `[Read, Bash(git add: *)]`.
  return splitRules(written.replace(/^\[(.*)\]$/s, "$1")).map((item) => item.replace(/^(["'])(.*)\1$/s, "$2"));
}

export function globs(value: unknown): string[] | undefined {
  const written = Array.isArray(value) ? value : text(value)?.split(/,(?![^{]*\})/);
  const patterns = written?.flatMap((item) => text(item) ?? []);
  return patterns?.length ? patterns : undefined;
}

export function effort(value: unknown): Effort | undefined {
  return EFFORTS.find((known) => known === text(value)?.toLowerCase());
}

/** Undefined for `inherit`, and for a display name such as `Big Model 4`, which selects nothing. */
export function model(value: unknown, warn: (message: string) => void): string | undefined {
  const name = text(value);
  if (!name || !/\s/.test(name)) return name === "inherit" ? undefined : name;
  warn(`"${name}" is not a model's alias or id, so the conversation's model is used.`);
  return undefined;
}

/** A name that can be typed after a slash. */
export function commandName(name: string): string {
  return name.replace(/[^\p{L}\p{N}_:.-]+/gu, "-");
}
