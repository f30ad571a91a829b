import { relative } from "node:path";

/** A name such as `[id]` or `[[...slug]]`, as web frameworks give to folders and files. */
const BRACKETED_NAME = /(?<=^|\/)(?:\[\[\.{0,3}[\w-]+\]\]|\[\.{0,3}[\w-]+\])(?=$|[/.])/g;
const RANGES = /^\[(?:\w-\w)+\]$/;
const EVERYTHING = /^(?:\*\*\/)?\*\*?$/;

/** Lets `app/[id]/*` match the folder of that very name, besides what it means as a character class. */
export function withLiteralBrackets(glob: string): string {
  return glob.replace(BRACKETED_NAME, (name) => {
    if (RANGES.test(name)) return name;
    const literal = name.replace(/[[\]]/g, "\\$&");
    return /^\[\w+\]$/.test(name) ? `{${literal},${name}}` : literal;
  });
}

/** Grep's `glob` as rg's globs, which start from `directory`. The model may also start them from `cwd` or from `/`. */
export function filterGlobs(list: string, directory: string, cwd: string): string[] {
  const prefixes = [directory, relative(cwd, directory)].filter(Boolean).map((folder) => `${folder}/`);
  const whole = prefixes.some((prefix) => /[\s,]/.test(prefix) && list.startsWith(prefix));
  const given = whole ? [list] : (list.match(/(?:\{[^}]*\}|[^\s,])+/g) ?? []);
  // rg searches whatever a glob matches, so one that matches everything would bring in all the ignored files.
  const globs = given.some((glob) => EVERYTHING.test(glob)) ? given.filter((glob) => glob.startsWith("!")) : given;
  return globs.flatMap((signed) => {
    const sign = signed.startsWith("!") ? "!" : "";
    const glob = signed.slice(sign.length);
    const bare = glob.replace(/^\.\//, "");
    const prefix = prefixes.find((one) => bare.startsWith(one));
    const spellings = [glob.replace(/^\.\//, "/"), ...(prefix ? [`/${bare.slice(prefix.length)}`] : [])];
    return spellings.map((spelling) => sign + withLiteralBrackets(spelling));
  });
}
