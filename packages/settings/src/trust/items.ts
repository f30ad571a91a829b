/** One thing that a project ships which has no effect until the user trusts it. */
export interface GatedItem {
  /** What it is, for people: `PreToolUse hook`, `env`, `MCP server notes`. */
  kind: string;
  file: string;
  /** The command or value. It is the project's text: pass it through `describeItem` before showing it. */
  value: string;
  /** What else must stay the same for an approval to hold, when that is more than `value`. */
  pinned?: string;
  /** For an item that was approved before: the scripts that it names, and that have changed since. */
  changedScripts?: string[];
}

/** The kind of an import or link that leaves the project. Its value is the real path of the target. */
export const OUTSIDE_FILE = "file outside the project";

export function gatedItem(kind: string, file: string, value: unknown): GatedItem {
  return { kind, file, value: typeof value === "string" ? value : JSON.stringify(value) };
}

/** One line that hides nothing: control and invisible characters are spelled out. */
export function describeItem({ kind, value, changedScripts }: GatedItem): string {
  return showInvisible(`${kind}: ${value}${changedScripts ? ` (changed: ${changedScripts.join(", ")})` : ""}`);
}

export function showInvisible(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (character) =>
    character === "\n" ? "\\n" : `\\u{${character.codePointAt(0)?.toString(16)}}`,
  );
}
