import { parse, type SyntaxNode } from "unbash";

const NO_MATCHES = "No matches found";
const FALSE = "The condition is false";
const DIFFERENT = "The files differ";

const MEANING_OF_ONE = new Map([
  ...["grep", "egrep", "fgrep", "rg", "ugrep", "git grep"].map((name) => [name, NO_MATCHES] as const),
  ...["diff", "cmp", "git diff"].map((name) => [name, DIFFERENT] as const),
  ["test", FALSE],
  ["[", FALSE],
  ["find", "Some paths could not be searched"],
]);

/** What status 1 means, if it can only have come from a program for which it is an answer and not a failure. */
export function meaningOfStatusOne(command: string): string | undefined {
  return meaningOf(parse(command).commands.at(-1));
}

function meaningOf(node: SyntaxNode | undefined): string | undefined {
  switch (node?.type) {
    case "Statement":
    case "Redirected":
      return meaningOf(node.command);
    case "Pipeline":
      return node.prefixes.length > 0 ? undefined : meaningOf(node.commands.at(-1));
    case "AndOr":
      return node.commands.every((part) => meaningOf(part) || wordsOf(part)[0] === "cd")
        ? meaningOf(node.commands.at(-1))
        : undefined;
    case "TestCommand":
      return FALSE;
    case "Command": {
      const [name = "", first] = wordsOf(node);
      return MEANING_OF_ONE.get(name) ?? MEANING_OF_ONE.get(`${name} ${first}`);
    }
    default:
      return undefined;
  }
}

function wordsOf(node: SyntaxNode): (string | undefined)[] {
  return node.type === "Command" ? [node.name?.value, node.args[0]?.text] : [];
}
