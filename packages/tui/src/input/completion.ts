import type { ListItem } from "../dialogs/list.ts";
import type { FileIndex } from "./file-index.ts";

export interface CommandSummary {
  name: string;
  aliases?: string[];
  description: string;
  argumentHint?: string;
}

export interface Completion {
  /** The text before the cursor that an item replaces. */
  typed: string;
  items: (ListItem & { text: string /** Enter sends it at once. */; runs?: boolean })[];
}

export function completeCommand(typed: string, commands: CommandSummary[]): Completion {
  const query = typed.slice(1).toLowerCase();
  const rank = ({ name, aliases = [] }: CommandSummary): number => {
    const names = [name, ...aliases];
    const tests = [
      name === query,
      names.includes(query),
      name.startsWith(query),
      names.some((one) => one.includes(query)),
    ];
    return tests.indexOf(true);
  };
  const items = commands
    .filter((command) => rank(command) >= 0)
    .sort((a, b) => rank(a) - rank(b) || (a.name < b.name ? -1 : 1))
    .map((command) => ({
      label: `/${command.name} ${command.argumentHint ?? ""}`,
      detail: command.description,
      text: `/${command.name} `,
      runs: rank(command) < 2 || !command.argumentHint?.startsWith("<"),
    }));
  return { typed, items };
}

export function completeMention(beforeCursor: string, files: FileIndex): Completion | undefined {
  const [, typed, quoted, bare] = /(?:^|\s)(@(?:"([^"]*)|([^\s"]*)))$/.exec(beforeCursor) ?? [];
  if (!typed) return undefined;
  const items = files.search(quoted ?? bare ?? "").map((path) => {
    const quote = /\s/.test(path) ? '"' : "";
    return { label: path, text: `@${quote}${path}${path.endsWith("/") ? "" : `${quote} `}` };
  });
  return { typed, items };
}
