import type { Session } from "@rein/core";
import { fileAttachment, tokensOf } from "./attach.ts";
import { statRegularFile } from "./paths.ts";
import { BYTES_PER_TOKEN } from "./read-text.ts";
import type { FileServices } from "./services.ts";

/** In a small window the files must not bring on the next compaction. */
const SHARE_OF_CONTEXT = 0.1;
const NOT_PLAIN_TEXT = /\.(png|jpe?g|gif|webp|pdf|ipynb)$/i;

/** Gives the model back the files that it used last. Those that do not fit are only named. */
export async function reattachFiles(recent: string[], session: Session, services: FileServices): Promise<void> {
  const { limits } = services.config;
  const signal = new AbortController().signal;
  const left: string[] = [];
  let budget = Math.min(limits.reattachTotalTokens, session.context.usage().compactAt * SHARE_OF_CONTEXT);
  for (const path of recent.slice(0, limits.reattachFiles)) {
    const maxTokens = Math.floor(Math.min(budget, limits.reattachFileTokens));
    try {
      const stats = statRegularFile(path);
      if (!stats) continue;
      if (stats.size > maxTokens * BYTES_PER_TOKEN || NOT_PLAIN_TEXT.test(path)) {
        left.push(path);
        continue;
      }
      const heading = `You were working with ${path}. It now holds:`;
      const attachment = await fileAttachment("recent-file", heading, { path, maxTokens, session, signal }, services);
      budget -= tokensOf(attachment);
      session.remind(attachment);
    } catch {
      left.push(path);
    }
  }
  if (left.length === 0) return;
  session.remind({
    kind: "recent-file",
    role: "user",
    text: `You also used these files. Read them again if needed:\n${left.join("\n")}`,
  });
}
