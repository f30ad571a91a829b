import { join } from "node:path";
import { type Block, type Entry, isResult } from "@rein/core";
import { isCountdown } from "./blocks.ts";
import { saveFile } from "./offload.ts";

export function archiveDirectory(directory: string): string {
  return join(directory, "history");
}

/** Saves entries as plain text that Grep and Read can search, with every result whole. */
export function archive(entries: readonly Entry[], directory: string): string {
  const text = entries.flatMap((entry) => section(entry) ?? []).join("\n\n");
  const name = `${entries[0]?.timestamp.replace(/\D/g, "").slice(0, 14)}-${Bun.hash(text).toString(36).slice(-6)}.txt`;
  return saveFile(join(archiveDirectory(directory), name), `${text}\n`);
}

function section(entry: Entry): string | undefined {
  if (isResult(entry)) return titled(`Result of ${entry.tool.name}`, entry.message.content);
  if (entry.type === "user") return titled(entry.isMeta ? "Note" : "User", entry.message.content);
  if (entry.type === "assistant") return titled("Assistant", entry.message.content);
  if (entry.type === "compaction") return `## Earlier work\n${entry.summary}`;
  if (entry.type !== "attachment" || isCountdown(entry)) return undefined;
  return `## Reminder (${entry.attachment.kind})\n${entry.attachment.text}`;
}

function titled(title: string, blocks: readonly Block[]): string | undefined {
  const body = render(blocks);
  return body ? `## ${title}\n${body}` : undefined;
}

function render(content: string | readonly Block[]): string {
  return typeof content === "string" ? content : content.map(renderBlock).filter(Boolean).join("\n");
}

function renderBlock(block: Block): string {
  switch (block.type) {
    case "text":
      return block.text;
    case "tool_result":
      return render(block.content);
    case "tool_use": {
      // Strings stay unescaped, so that written code can be found and read line by line.
      const field = ([name, value]: [string, unknown]): string =>
        `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`;
      return [`Call of ${block.name}`, ...Object.entries(block.input).map(field)].join("\n");
    }
    case "image":
    case "document":
      return `[${block.type}]`;
    default:
      return "";
  }
}
