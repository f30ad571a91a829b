import type { Command as CommandNode, Redirect as RedirectNode } from "unbash";
import type { Findings } from "./findings.ts";
import type { Command, Redirect } from "./script.ts";
import { expandWord, knownArg, type WordScope } from "./words.ts";

/** The files that a redirection opens. Whatever else it does becomes a caution. */
export function readRedirect(
  { operator, descriptor, target: word }: RedirectNode,
  scope: WordScope,
  { cautions }: Findings,
): Redirect[] {
  const number = descriptor?.type === "FileDescriptor" ? descriptor.value : undefined;
  const redirects: Redirect[] = [];
  for (const target of word ? expandWord(word, scope) : []) {
    const duplicates = operator.endsWith("&") && /^(\d+-?|-)$/.test(target.value ?? "");
    // A file opened for reading can be written through /dev/stdout once it sits on that descriptor.
    const crosses = duplicates ? operator === "<&" || /^0/.test(target.head) : operator === "<" && Boolean(number);
    if (crosses && target.value !== "-") cautions.push("it rearranges file descriptors");
    if (/^\/dev\/(tcp|udp)\//.test(target.head)) cautions.push("it opens a network connection");
    if (!duplicates) redirects.push({ writes: operator.includes(">"), target, directory: scope.directory });
  }
  return redirects;
}

export function discards(redirect: CommandNode["redirects"][number]): boolean {
  return redirect.type === "Redirect" && redirect.target?.text === "/dev/null";
}

export function inputOf({ redirects }: CommandNode, scope: WordScope): Command["input"] {
  const inputs = redirects.filter(({ operator }) => operator.startsWith("<"));
  const [input] = inputs;
  if (!input) return undefined;
  if (inputs.length > 1 || input.descriptor || input.type === "Redirect") return "file";
  if (input.type === "HereString")
    return (input.target && expandWord(input.target, { ...scope, maxGlobEntries: 0 })[0]) ?? "file";
  const { text } = input.body;
  return input.delimiter?.quoted || !/[$`\\]/.test(text) ? knownArg(text) : { text, head: "", sketch: text };
}
