const NAMES = "CLAUDE_(?:PLUGIN_ROOT|PLUGIN_DATA|PROJECT_DIR)";
const BRACED = new RegExp(`\\$\\{(${NAMES})\\}`, "g");
const TOKEN = new RegExp(`\\$\\{(${NAMES})(?::-[^{}'"]*)?\\}|\\$(${NAMES})\\b|\\$\\(|[\\\\'"()]`, "g");
const PLAIN_PATH = /^[\w/.@+-]*$/;

/** For a program that is started without a shell. */
export function substitutePaths(text: string, env: Record<string, string>): string {
  return text.replace(BRACED, (written, name: string) => env[name] ?? written);
}

/**
 * Makes the path variables work in a shell command however its author quoted them. Many hooks leave them bare, which
 * breaks on a path with a space, or put them in single quotes. A path with special characters is never pasted in.
 */
export function quotePaths(command: string, env: Record<string, string>): string {
  const open: string[] = [];
  let escapedAt = -1;
  return command.replace(TOKEN, (token, braced: string | undefined, bare: string | undefined, at: number) => {
    const inside = open.at(-1);
    if (at === escapedAt) return token;
    const value = env[braced ?? bare ?? ""];
    if (value !== undefined) {
      if (inside === "'" && bare) return token;
      if (PLAIN_PATH.test(value)) return braced ? value : token;
      return inside === '"' ? token : inside === "'" ? `'"${token}"'` : `"${token}"`;
    }
    if (token === (inside === "(" ? ")" : inside)) open.pop();
    else if (inside === "'") return token;
    else if (token === "\\") escapedAt = at + 1;
    else if (token === "$(") open.push("(");
    else if (inside !== '"' && /^['"(]$/.test(token)) open.push(token);
    return token;
  });
}
