// Holds the paths that commands touch to the Read and Edit rules.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { oneLine, type Verdict } from "@rein/core";
import { isInside } from "@rein/settings";
import { type FileAccess, type FileRules, isIdle, type PinnedRule } from "../file-rules.ts";
import { isDirectory, type Location, linkText, locate } from "../locate.ts";
import { hasProtectedName } from "../protected-paths.ts";
import { describeRule, pathKind, type Rule } from "../rule.ts";
import { BUILT_IN } from "../rule-book.ts";
import { ask, strictest } from "../verdicts.ts";
import type { ShellServices } from "./assess.ts";
import type { Descent, Use } from "./effects.ts";
import { listingOf } from "./listings.ts";
import { ripgrepTree, type TreeEntry, walkTree } from "./tree.ts";
import type { Arg } from "./words.ts";

export type PlacedUse = Use & { directory: string | undefined };

/** These mean something else in the shell than in rein's own process. */
const PER_PROCESS = /^\/proc\/\d+\/(cwd|fd|task)$/;
const MAX_PATH_LENGTH = 4096;
/** A name that `xargs` would take for an option, or for other names. */
const SPLITS = /^-|[\s"'\\]/;

export function isStream({ arg, how }: Use): boolean {
  const names = how === "write" ? /^\/dev\/(null|stdout|stderr)$/ : /^\/dev\/(null|stdin)$/;
  return arg.stream === true || names.test(arg.value ?? "");
}

/** Undefined when only running the line would tell. */
export function placeOf({ value }: Arg, directory: string | undefined): Location | undefined {
  if (value === undefined || (directory === undefined && !value.startsWith("/"))) return undefined;
  let elusive = false;
  const location = locate(value.startsWith("/") ? value : `${directory}/${value}`, (step) => {
    elusive ||= PER_PROCESS.test(step);
    return linkText(step);
  });
  return elusive ? undefined : location;
}

function namesOf(top: Location, { path, linked }: TreeEntry): string[] {
  const written = top.names.map((name) => `${name === "/" ? "" : name}/${path}`);
  return linked ? [...written, ...locate(`${top.real}/${path}`).names] : written;
}

export class PathUses {
  constructor(
    private readonly files: FileRules,
    private readonly services: ShellServices,
    /** The line changes an ignore file, so today's listing says nothing. */
    private readonly ignoresChange: boolean,
    /** The sandbox will enforce the path rules on what cannot be foreseen. */
    readonly confined: boolean,
  ) {}

  /** The first of the user's own rules that restricts this kind of access to any path. */
  guard(access: FileAccess): Rule | undefined {
    return this.#rules(access).find(({ rule }) => rule.source !== BUILT_IN)?.rule;
  }

  /** A question for a command whose files cannot be told, if any rule cares. */
  inDoubt(access: FileAccess, what: string): Verdict | undefined {
    const rule = this.guard(access);
    return (
      rule &&
      ask(
        `It cannot be told beforehand which files ${what} covers, so it could break ${describeRule(rule)}. Name the files plainly.`,
      )
    );
  }

  /** The verdict of the first rule that one of these paths breaks. */
  firstRestricted(access: FileAccess, paths: readonly string[]): Verdict | undefined {
    for (const { rule, matches } of this.#rules(access)) {
      const path = paths.find(matches);
      if (path === undefined) continue;
      const advice =
        access === "read"
          ? " Leave that file out (grep has --exclude), or search with the Grep tool, which skips it."
          : "";
      return {
        behavior: rule.behavior,
        reason: `The command reaches ${path}, which matches ${describeRule(rule)}.${advice}`,
      };
    }
    return undefined;
  }

  async restriction(use: PlacedUse): Promise<Verdict | undefined> {
    const { files } = this;
    const { arg, how, directory } = use;
    if (isStream(use) || (arg.value?.length ?? 0) > MAX_PATH_LENGTH) return undefined;
    const access = how === "write" ? "edit" : "read";
    const location = placeOf(arg, directory);
    if (!location) {
      const matters = (how === "read" || how === "write") && !this.confined;
      if (!matters || !this.guard(access)) return undefined;
      const listed = await this.#listedPaths(use);
      if (!listed) return this.inDoubt(access, oneLine(arg.text, 80));
      return this.firstRestricted(access, listed);
    }
    const { real } = location;
    if (real === undefined) return how === "read" ? this.inDoubt(access, oneLine(arg.text, 80)) : undefined;
    const folder = isDirectory(real);

    switch (use.how) {
      case "list":
        return folder && !arg.glob ? files.restriction("read", location) : undefined;
      case "mention":
        // `build` in `npm run build` is not the directory.
        return !folder && existsSync(real) ? files.restriction("read", location) : undefined;
      case "read":
        if (!folder) return files.restriction("read", location);
        return (
          use.descent && this.#beneath("read", location, () => this.#list(use, real, use.descent ?? {}), use.descent)
        );
      case "write": {
        const source = use.from && placeOf(use.from, directory)?.real;
        const tree = use.whole ? real : source;
        const inside =
          tree && isDirectory(tree) ? await this.#beneath("edit", location, () => this.#walk(tree)) : undefined;
        return strictest([files.restriction("edit", location), inside]);
      }
    }
  }

  /** Whether this use needs a question of its own. */
  async permission(use: PlacedUse): Promise<Verdict | undefined> {
    const { files } = this;
    const { arg, how, directory } = use;
    if (isStream(use) || how === "mention") return undefined;
    const location = placeOf(arg, directory);
    if (location?.real === undefined)
      return ask(`It cannot be told beforehand which path ${oneLine(arg.text, 80)} is.`);
    const access = how === "write" ? "edit" : "read";
    const verdict = files.fence(access, location) ?? files.permission(access, location);
    if (verdict.behavior !== "allow") return verdict;

    if (use.how === "read") {
      const bare = [...files.rules.deny, ...files.rules.ask].find(
        ({ tool, content }) => tool === "Read" && content === undefined,
      );
      if (bare) return ask(`The command reads ${location.requested}, despite ${describeRule(bare)}.`);
      if (!use.descent?.followsLinks || !isDirectory(location.real)) return undefined;
      const entries = await this.#list(use, location.real, use.descent);
      if (!entries) return ask(`${location.requested} holds too many files to check where its links lead.`);
      const verdicts = entries
        .filter(({ linked }) => linked)
        .map(({ path }) => files.permission("read", locate(join(location.requested, path))));
      return verdicts.find(({ behavior }) => behavior !== "allow");
    }
    return use.how === "write" ? this.#bulkChange(use, location, location.real) : undefined;
  }

  /** Copying or removing a directory can reach protected paths, and a copied link can lead anywhere afterwards. */
  #bulkChange(use: Extract<PlacedUse, { how: "write" }>, { requested }: Location, real: string): Verdict | undefined {
    if (use.whole) {
      const held = [".git", ".claude"].map((name) => join(real, name)).find((path) => existsSync(path));
      return held === undefined ? undefined : ask(`${held} is a protected path.`);
    }
    const source = use.from && placeOf(use.from, use.directory);
    if (source?.real === undefined) return undefined;
    const entries = isDirectory(source.real) ? this.#walk(source.real) : [];
    const plain = entries?.every(({ path, linked }) => !linked && !hasProtectedName(join(real, path)));
    const isLink = linkText(source.requested) !== undefined;
    const merges = isDirectory(source.real) && existsSync(real);
    return plain && !isLink && !merges
      ? undefined
      : ask(`The copy to ${requested} may involve links, protected paths or existing files.`);
  }

  async #beneath(
    access: FileAccess,
    top: Location,
    list: () => Promise<TreeEntry[] | undefined> | TreeEntry[] | undefined,
    { followsLinks }: Descent = {},
  ): Promise<Verdict | undefined> {
    const near = ({ rule, patterns }: PinnedRule): boolean =>
      (followsLinks === true && rule.source !== BUILT_IN) ||
      patterns.some(({ base }) => top.names.some((name) => isInside(base, name) || isInside(name, base)));
    if (this.#rules(access).filter(near).every(isIdle)) return undefined;
    const entries = await list();
    if (!entries)
      return ask(
        `${top.requested} holds too many files to check against the ${access} rules. Name a smaller directory.`,
      );
    const paths = entries.flatMap(({ path, linked }) => namesOf(top, { path, linked: linked && access === "read" }));
    return this.firstRestricted(access, paths);
  }

  /** Every path that a name from `find` or `grep -l` can lead to, or undefined when that cannot be told. */
  async #listedPaths(use: PlacedUse): Promise<string[] | undefined> {
    const lister = use.arg.listedBy;
    const places = lister && listingOf(lister);
    if (!places || use.directory !== lister.directory || ("from" in use && use.from)) return undefined;
    // A program that enters directories reaches files of any name, through links too.
    if ("descent" in use && use.descent?.followsLinks) return undefined;
    const enters = ("descent" in use && use.descent) || ("whole" in use && use.whole);
    const paths: string[] = [];
    let splits = false;
    for (const { arg, descent } of places) {
      const top = placeOf(arg, lister.directory);
      if (top?.real === undefined || SPLITS.test(arg.sketch)) return undefined;
      paths.push(...top.names);
      if (!isDirectory(top.real)) continue;
      const skipsDirectory = (name: string): boolean => {
        splits ||= SPLITS.test(name);
        return descent.skipsDirectory?.(name) === true;
      };
      const listing = { how: "list", arg, directory: lister.directory } as const;
      const entries = await this.#list(listing, top.real, { ...(!enters && descent), skipsDirectory });
      if (!entries || splits || entries.some(({ path }) => SPLITS.test(path))) return undefined;
      if (enters && entries.some(({ linked }) => linked)) return undefined;
      for (const entry of entries) paths.push(...namesOf(top, entry));
    }
    return paths;
  }

  async #list({ arg, directory }: PlacedUse, real: string, descent: Descent): Promise<TreeEntry[] | undefined> {
    if (!descent.ripgrep || this.ignoresChange || !isDirectory(directory ?? "")) return this.#walk(real, descent);
    const search = { root: arg.value ?? real, cwd: directory ?? real, options: descent.ripgrep };
    return ripgrepTree(await this.services.ripgrep(), search, this.files.config);
  }

  #walk(top: string, descent: Descent = {}): TreeEntry[] | undefined {
    return walkTree(top, descent, this.files.config.limits.commandCheckMaxEntries);
  }

  #rules(access: FileAccess): PinnedRule[] {
    return this.files.restrictions().filter(({ rule }) => pathKind(rule) === access);
  }
}
