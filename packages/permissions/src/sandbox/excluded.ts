import { parse, type SyntaxNode } from "unbash";
import { matchesPhrase } from "../rule.ts";

/** Whether every part of `command` is a plain call that one of `patterns` names. Anything cleverer stays confined. */
export function isExcluded(command: string, patterns: readonly string[]): boolean {
  const named = (text: string): boolean =>
    patterns.some(
      (pattern) => matchesPhrase(pattern, text) || (!pattern.includes("*") && text.startsWith(`${pattern} `)),
    );

  function excluded(node: SyntaxNode): boolean {
    switch (node.type) {
      case "Statement":
        return excluded(node.command);
      case "AndOr":
      case "Pipeline":
        return node.commands.every(excluded);
      case "Command": {
        const suffix = node.suffix.filter(({ pos, end }) => command.slice(pos, end) !== "2>&1");
        const words = [node.name, ...suffix].map((word) =>
          word?.type === "Word" && isLiteral(word) ? word.value : undefined,
        );
        return node.prefix.length === 0 && !words.includes(undefined) && words[0] !== "cd" && named(words.join(" "));
      }
      default:
        return false;
    }
  }

  const { commands, errors } = parse(command);
  return !errors?.length && commands.length > 0 && commands.every(excluded);
}

function isLiteral(node: SyntaxNode): boolean {
  if (node.type === "Word" || node.type === "DoubleQuoted") return (node.parts ?? []).every(isLiteral);
  return node.type === "Literal" || node.type === "SingleQuoted";
}
