import { join, relative, resolve } from "node:path";
import { isInside } from "@rein/settings";
import { isDirectory, locate } from "./locate.ts";
import type { Rule } from "./rule.ts";

/** The directories that patterns start from. */
export interface Anchors {
  home: string;
  /** Where rein was started. */
  project: string;
  /** The conversation's own root, which is a worktree for some subagents. */
  root: string;
  /** The other working directories. */
  directories: readonly string[];
  /** A folder whose children are each a copy of `checkout`. */
  worktrees?: { folder: string; checkout: string };
}

/** A pattern pinned to one place. It covers what it matches, and all that lies beneath. */
export interface PathPattern {
  /** An absolute path without wildcards. */
  base: string;
  /** What must follow `base`. Empty when `base` itself is meant. */
  glob: string;
  directoryOnly: boolean;
  /** Exceptions, also relative to `base`. */
  except: string[];
}

const WILDCARD = /^(?:[^\\*?[{]|\\.)*[*?[{]/s;

export function escapeGlob(path: string): string {
  return path.replace(/[\\*?[\]{}!]/g, "\\$&");
}

/** Where a `Read(path)` or `Edit(path)` rule applies. A deny or ask takes the wider reading of its text. */
export function pathPatterns(rule: Rule, anchors: Anchors): PathPattern[] {
  if (!rule.content) return [];
  const restricts = rule.behavior !== "allow";
  const [, prefix = "", rest = ""] = /^(\/\/|~\/|~$|\/|\.\/)?(.*)$/s.exec(rule.content) ?? [];
  const directoryOnly = /\/(\*\*)?$/.test(rest);
  const body = rest.replace(/(^|\/)\*\*$|\/+$/, "");
  const isRelative = prefix === "" || prefix === "./";
  const floats = isRelative && !/\/|^\.{0,2}$/.test(body) && (restricts || (prefix === "" && !rest.endsWith("/**")));

  const patterns: PathPattern[] = [];
  for (const start of new Set(startsOf(prefix, rule, anchors).flatMap((path) => locate(path).names))) {
    const add = (base: string, glob: string): void => {
      const except = isRelative ? rule.except.map((text) => exception(text, start, base)) : [];
      patterns.push({ base, glob, directoryOnly, except });
    };
    if (floats) add(start, `**/${body}`);
    const segments = body.split("/");
    const wild = segments.findIndex((segment) => WILDCARD.test(segment));
    const glob = wild < 0 ? "" : segments.splice(wild).join("/");
    const base = resolve(start, `./${segments.join("/").replace(/\\(.)/gs, "$1")}`);
    for (const name of restricts ? locate(base).names : [base]) add(name, glob);
    // In `app/[id]/key.ts` the brackets are most likely part of the name.
    if (restricts && /[[{]/.test(glob)) add(base, (floats ? "**/" : "") + glob.replace(/(?<!\\)[[\]{}]/g, "\\$&"));
  }
  return restricts ? patterns.flatMap((pattern) => [pattern, ...inWorktrees(pattern, anchors)]) : patterns;
}

/** What is kept from the model in a checkout is kept from it in the copies too. */
function inWorktrees(pattern: PathPattern, { worktrees }: Anchors): PathPattern[] {
  const { base, glob, except } = pattern;
  if (!worktrees || !isInside(base, worktrees.checkout) || isInside(base, worktrees.folder)) return [];
  const moved = (text: string): string => join("*", escapeGlob(relative(worktrees.checkout, base)), text);
  return [{ ...pattern, base: worktrees.folder, glob: moved(glob), except: except.map(moved) }];
}

function startsOf(prefix: string, rule: Rule, { home, project, root, directories }: Anchors): string[] {
  if (prefix === "//") return ["/"];
  if (prefix.startsWith("~")) return [home];
  const restricts = rule.behavior !== "allow";
  if (prefix === "/") return rule.anchor !== project ? [rule.anchor] : restricts ? [root, project] : [root];
  return restricts ? [root, project, ...directories] : [root];
}

function exception(text: string, start: string, base: string): string {
  if (!text.includes("/")) return `**/${text}`;
  return join(start, text).slice(join(base, "/").length);
}

/** A test for absolute, normalised paths. It follows no links. */
export function pathMatcher({ base, glob, directoryOnly, except }: PathPattern): (path: string) => boolean {
  const itself = glob ? new Bun.Glob(glob.replace(/^!/, "\\!")) : undefined;
  const beneath = glob ? new Bun.Glob(`${glob.replace(/^!/, "\\!")}/**`) : undefined;
  const exceptions = except.map((text) => new Bun.Glob(text));
  const offset = join(base, "/").length;
  return (path) => {
    if (!isInside(path, base)) return false;
    const rest = path.slice(offset);
    if (rest !== "" && (!beneath || beneath.match(rest))) return true;
    if (itself && (rest === "" || !itself.match(rest))) return false;
    return (!directoryOnly || isDirectory(path)) && !exceptions.some((exception) => exception.match(rest));
  };
}
