/** Validating, masking and serialising all recurse, so deeper values would exhaust the stack. */
export const MAX_JSON_DEPTH = 200;

/** `JSON.parse` for text from outside. Throws a RangeError, before building anything, if it is nested too deeply. */
export function parseShallowJson(text: string, maxDepth: number = MAX_JSON_DEPTH): unknown {
  let depth = 0;
  for (let index = 0; index < text.length; index++) {
    const character = text[index];
    if (character === '"') index = endOfString(text, index);
    else if (character === "]" || character === "}") depth--;
    else if ((character === "[" || character === "{") && ++depth > maxDepth) {
      throw new RangeError(`nested more than ${maxDepth} levels deep`);
    }
  }
  return JSON.parse(text);
}

function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end !== -1; end = text.indexOf('"', end + 1)) {
    let backslashes = 0;
    while (text[end - backslashes - 1] === "\\") backslashes++;
    if (backslashes % 2 === 0) return end;
  }
  return text.length;
}
