import { join } from "node:path";
import { type Attachment, fillTemplate, messageOf, truncate } from "@rein/core";
import { type Config, claudeMemoryDirectory } from "@rein/settings";
import guidance from "./texts/memory.md" with { type: "text" };

export const MEMORY_KEY = "memory";

/** How to keep notes in `directory`, then its index and Claude Code's. Undefined when there is nothing to say. */
export function recallMemory(
  config: Config,
  { directory, canWrite, warn }: { directory: string; canWrite: boolean; warn: (message: string) => void },
): Attachment | undefined {
  const indexes = [...new Set([directory, claudeMemoryDirectory(config)])].flatMap((folder) => {
    const path = join(folder, "MEMORY.md");
    try {
      const index = config.texts.read(path)?.replaceAll("\r\n", "\n").trim();
      const use = folder === directory ? "" : ", which is read-only";
      return index
        ? [`Notes indexed in ${path}${use}. Check one before you rely on it:\n${shorten(index, config)}`]
        : [];
    } catch (error) {
      warn(`Skipped a memory index. ${messageOf(error)}`);
      return [];
    }
  });
  const maxLines = config.limits.memoryIndexMaxLines;
  const parts = [...(canWrite ? [fillTemplate(guidance, { directory, maxLines })] : []), ...indexes];
  return parts.length > 0 ? { kind: "memory", role: "user", key: MEMORY_KEY, text: parts.join("\n\n") } : undefined;
}

function shorten(index: string, { limits }: Config): string {
  const kept = truncate(index.split("\n", limits.memoryIndexMaxLines).join("\n"), limits.memoryIndexMaxChars);
  return kept === index ? index : `${kept}\n(The index is too long, and the rest is left out.)`;
}
