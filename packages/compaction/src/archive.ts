import { join } from "node:path";
import { type Block, type Entry, isResult, textBlock } from "@rein/core";
import { isCountdown } from "./blocks.ts";
import { saveFile, saveMedia } from "./offload.ts";

export function archiveDirectory(directory: string): string {
  return join(directory, "history");
}

/** Saves entries as plain text that Grep and Read can search, with every result whole and every image in a file. */
export function archive(entries: readonly Entry[], directory: string): string {
  const text = entries.flatMap((entry) => section(entry, directory) ?? []).join("\n\n");
  const name = `${entries[0]?.timestamp.replace(/\D/g, "").slice(0, 14)}-${Bun.hash(text).toString(36).slice(-6)}.txt`;
  return saveFile(join(archiveDirectory(directory), name), `${text}\n`);
}

function section(entry: Entry, directory: string): string | undefined {
  const titled = (title: string, blocks: readonly Block[]): string | undefined => {
    const body = render(blocks, directory);
    return body ? `## ${title}\n${body}` : undefined;
  };
  if (isResult(entry)) return titled(`Result of ${entry.tool.name}`, entry.message.content);
  if (entry.type === "user") return titled(entry.isMeta ? "Note" : "User", entry.message.content);
  if (entry.type === "assistant") return titled("Assistant", entry.message.content);
  if (entry.type === "compaction") return `## Earlier work\n${entry.summary}`;
  if (entry.type !== "attachment" || isCountdown(entry)) return undefined;
  const { kind, text, media = [] } = entry.attachment;
  return titled(`Reminder (${kind})`, [textBlock(text), ...media]);
}

function render(content: string | readonly Block[], directory: string): string {
  if (typeof content === "string") return content;
  return content.flatMap((block) => renderBlock(block, directory) || []).join("\n");
}

function renderBlock(block: Block, directory: string): string {
  switch (block.type) {
    case "text":
      return block.text;
    case "tool_result":
      return render(block.content, directory);
    case "tool_use": {
      // Strings stay unescaped, so that written code can be found and read line by line.
      const field = ([name, value]: [string, unknown]): string =>
        `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`;
      return [`Call of ${block.name}`, ...Object.entries(block.input).map(field)].join("\n");
    }
    case "image":
    case "document":
      return `[${block.type} saved in ${saveMedia(block, directory)}]`;
    default:
      return "";
  }
}
