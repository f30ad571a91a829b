import { isBuiltin } from "node:module";
import { dirname, join } from "node:path";

/** From the top down. A package may import only from a lower layer; any package not named here is a feature. */
const LAYERS = ["shell", "tui", "agent", "features", "settings", "core"];

/** Libraries that one package keeps to itself, so that replacing one touches nothing else. */
const CONFINED: Record<string, string> = { "@modelcontextprotocol/sdk": "mcp" };

export interface SourceFile {
  /** From the repository's root: `packages/NAME/...`. */
  path: string;
  text: string;
  /** The dependencies in its package.json. */
  declared: string[];
}

function depth(name: string): number {
  return LAYERS.indexOf(LAYERS.includes(name) ? name : "features");
}

function specifiers(text: string): string[] {
  // The scanner drops imports of types, which tie packages together just as well.
  const withTypes = text
    .replace(/^(import|export) type (?=[{*])/gm, "$1 ")
    .replace(/^(import|export) \{[^}]*\} from /gm, "import ");
  return new Bun.Transpiler({ loader: "ts" }).scanImports(withTypes).map(({ path }) => path);
}

function problemWith(specifier: string, { path, declared }: SourceFile): string | undefined {
  const owner = path.split("/")[1] ?? "";
  if (specifier.startsWith(".")) {
    const target = join(dirname(path), specifier);
    const crosses = !target.startsWith(`packages/${owner}/`) && /^(packages|scripts|test)\//.test(target);
    return crosses ? "a relative import must stay inside its package" : undefined;
  }
  if (isBuiltin(specifier) || /^bun(:|$)/.test(specifier)) return undefined;

  const name = specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
  if (name === `@rein/${owner}`) return undefined;
  if (name.startsWith("@rein/") && depth(name.slice("@rein/".length)) <= depth(owner)) {
    return `imports point one way: ${LAYERS.join(" → ")}, and features meet in agent`;
  }
  if (name in CONFINED && CONFINED[name] !== owner) return `only packages/${CONFINED[name]} may import it`;
  return declared.includes(name) ? undefined : `packages/${owner}/package.json does not declare ${name}`;
}

export function importProblems(file: SourceFile): string[] {
  return specifiers(file.text).flatMap((specifier) => {
    const problem = problemWith(specifier, file);
    return problem ? `${file.path} imports ${specifier}: ${problem}` : [];
  });
}
