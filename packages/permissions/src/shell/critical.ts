import { basename, dirname, join, resolve } from "node:path";
import { isInside } from "@rein/settings";
import type { FileRules } from "../file-rules.ts";
import { locate } from "../locate.ts";
import { operandsOf } from "./effects.ts";
import type { Command } from "./script.ts";
import type { Arg } from "./words.ts";

/** With an empty variable, `"$OUT"/*` is `/*`. `${OUT:?}` guards against that. */
const UNDER_VARIABLE = /^(\$\w+|\$\{\w+(:?-)?\}|\$\(.*\)|`.*`)\/+(\.?\*+\/?)?$/s;
const HOME_OR_HERE = /^(~\w*|\$\{?(HOME|PWD)(:?[-?][^}]*)?\}?)(\/+\*?)?$|^\/+\*+\/?$/;

/** The operand of an `rm` or `rmdir` whose removal no rule may approve. */
export function criticalOperand({ name, args, directory }: Command, files: FileRules): Arg | undefined {
  if (name !== "rm" && name !== "rmdir") return undefined;
  const { session, config } = files;
  const homes = locate(config.paths.home).names;
  const precious = [...homes, ...files.workingDirectories()];
  const emptied = ["/", ...homes, ...session.directories];

  return operandsOf(args.slice(1)).find(({ value, sketch, glob }) => {
    if (value === undefined) return UNDER_VARIABLE.test(sketch) || HOME_OR_HERE.test(sketch);
    if (value === "" || (directory === undefined && !value.startsWith("/"))) return false;
    const from = directory ?? "/";
    if (glob && /^\.?\*+$/.test(basename(glob)) && emptied.includes(resolve(from, dirname(glob)))) {
      return true;
    }
    const path = value.startsWith("/") ? value : `${from}/${value}`;
    // rm removes a link itself, unless a slash or a dot follows it.
    const real = /\/\.{0,2}$/.test(path) ? locate(path).real : join(locate(dirname(path)).real ?? "/", basename(path));
    return [resolve(path), real ?? "/"].some(
      (target) => dirname(target) === "/" || precious.some((kept) => isInside(kept, target)),
    );
  });
}
