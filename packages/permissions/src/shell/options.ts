import { type Arg, knownArg } from "./words.ts";

export interface Option {
  /** With its dashes. */
  name: string;
  value?: Arg;
  /** The program reads the file that `value` names. */
  reads?: boolean;
}

export interface ParsedArgs {
  options: Option[];
  operands: Arg[];
  has(...names: string[]): boolean;
  values(...names: string[]): Arg[];
}

type Arity = "" | "=" | "<" | "?";

const compiled = new Map<string, Map<string, Arity>>();

/**
 * Parses arguments as GNU getopt does. `spec` lists every accepted option: `-abc` and `--long` take no value, `-o=`
 * and `--out=` take one, `-f<` takes a file that is read, and `-i?` takes only an attached one.
 * Undefined for any other option, so an abbreviation or a flag that we never reviewed cannot pass as harmless.
 */
export function parseOptions(
  args: readonly Arg[],
  spec: string,
  { untilOperand = false } = {},
): ParsedArgs | undefined {
  const known = compiled.get(spec) ?? compile(spec);
  const options: Option[] = [];
  const operands: Arg[] = [];
  const pending = args.toReversed();

  const add = (name: string, attached: string | undefined): boolean => {
    const arity = known.get(name);
    const separate = attached === undefined && (arity === "=" || arity === "<");
    const value = separate ? pending.pop() : attached === undefined ? undefined : knownArg(attached);
    options.push({ name, value, reads: arity === "<" });
    return arity !== undefined && (!separate || value?.value !== undefined || value?.single === true);
  };

  for (let arg = pending.pop(); arg; arg = pending.pop()) {
    const word = arg.value;
    if (word === "--") break;
    if (word === undefined && !arg.listedBy && !/^[^-]/.test(arg.head)) return undefined;
    if (word === undefined || word === "-" || !word.startsWith("-")) {
      operands.push(arg);
      if (untilOperand) break;
    } else if (word.startsWith("--")) {
      const [, name = "", attached] = /^([^=]*)(?:=(.*))?$/s.exec(word) ?? [];
      if (!add(name, attached)) return undefined;
    } else {
      for (let index = 1; index < word.length; index++) {
        const name = `-${word[index]}`;
        const takesRest = Boolean(known.get(name));
        if (!add(name, (takesRest && word.slice(index + 1)) || undefined)) return undefined;
        if (takesRest) break;
      }
    }
  }
  const named = (names: string[]): Option[] => options.filter(({ name }) => names.includes(name));
  return {
    options,
    operands: operands.concat(pending.reverse()),
    has: (...names) => named(names).length > 0,
    values: (...names) => named(names).flatMap(({ value }) => value ?? []),
  };
}

function compile(spec: string): Map<string, Arity> {
  const known = new Map<string, Arity>();
  for (const [, dashes, body = "", arity] of spec.matchAll(/(--?)([^\s=<?]+)([=<?]?)/g)) {
    for (const name of dashes === "-" ? body : [body]) known.set(`${dashes}${name}`, arity as Arity);
  }
  compiled.set(spec, known);
  return known;
}
