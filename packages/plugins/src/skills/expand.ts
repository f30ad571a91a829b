import { INLINE_SHELL } from "@rein/settings/trust/file-items";
import { quoteAfter, splitArguments } from "./arguments.ts";

export interface Expansion {
  args: string;
  /** Names for the positional arguments. */
  names: readonly string[];
  variables: Record<string, string>;
  runShell(command: string): Promise<string>;
}

const PLACEHOLDER = /(\\?)\$(?:ARGUMENTS\[(\d+)\]|(\d+)(?!\w)|\{([\w.-]+)\}|(ARGUMENTS|[A-Za-z_]\w*))/g;

/**
 * A skill's body, filled in. Its shell commands are found before anything is inserted, and nothing inserted is read
 * again, so neither an argument nor a command's output can become a command.
 */
export async function expandBody(body: string, { args, names, variables, runShell }: Expansion): Promise<string> {
  const words = splitArguments(args);
  let consumed = false;

  function valueFor([, , indexed, numbered, variable, name = ""]: RegExpExecArray): string | undefined {
    if (variable) return Object.hasOwn(variables, variable) ? variables[variable] : undefined;
    if (name === "ARGUMENTS") return args;
    if (name) return names.includes(name) ? (words[names.indexOf(name)] ?? "") : undefined;
    return words[Number(indexed ?? numbered)];
  }

  function fill(template: string, forShell: boolean): string {
    let filled = "";
    let from = 0;
    for (const match of template.matchAll(PLACEHOLDER)) {
      const [written, escaped, , numbered, variable, name] = match;
      const value = valueFor(match);
      filled += template.slice(from, match.index);
      from = match.index + written.length;
      if (escaped) filled += value !== undefined || numbered ? written.slice(1) : written;
      else if (value === undefined) filled += written;
      else {
        consumed ||= !variable;
        filled += forShell ? quoteAfter(filled, value, name === "ARGUMENTS" ? words : [value]) : value;
      }
    }
    return filled + template.slice(from);
  }

  // Every command is filled in before the first one runs, so that a refused argument leaves nothing half done.
  let from = 0;
  const steps = [...body.matchAll(INLINE_SHELL)].map((match) => {
    const text = fill(body.slice(from, match.index), false);
    from = match.index + match[0].length;
    return { text, command: fill((match[1] ?? match[3] ?? "").trim(), true) };
  });
  const tail = fill(body.slice(from), false);
  let expanded = "";
  for (const { text, command } of steps) expanded += text + (await runShell(command));
  return (expanded + tail).trim() + (args && !consumed ? `\n\nARGUMENTS: ${args}` : "");
}
