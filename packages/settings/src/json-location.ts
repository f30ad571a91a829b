import { findNodeAtLocation, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";

function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}

/** Where and why `JSON.parse` rejected `text`; its own error gives no position. */
export function locateSyntaxError(text: string): { line: number; cause: string } {
  const errors: ParseError[] = [];
  try {
    parseTree(text, errors, { disallowComments: true });
  } catch {
    return { line: 1, cause: "nested too deeply" };
  }
  const [first] = errors;
  if (!first) return { line: 1, cause: "invalid syntax" };
  const cause = printParseErrorCode(first.error).replace(/(?<=[a-z])(?=[A-Z])/g, " ");
  return { line: lineAt(text, first.offset), cause: cause.toLowerCase() };
}

/** The line of the value at `keys`, or of its nearest parent when it is missing. */
export function locateKey(text: string, keys: (string | number)[]): number {
  const tree = parseTree(text);
  for (let length = keys.length; tree && length > 0; length--) {
    const node = findNodeAtLocation(tree, keys.slice(0, length));
    if (node) return lineAt(text, node.offset);
  }
  return 1;
}
