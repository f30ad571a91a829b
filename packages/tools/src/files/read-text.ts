import type { Stats } from "node:fs";
import { plural, truncate } from "@rein/core";
import { changeStamp } from "@rein/settings";
import { contentName } from "./ledger.ts";
import { scanLines } from "./scan-lines.ts";
import type { FileServices } from "./services.ts";

export const BYTES_PER_TOKEN = 4;
/** A range may start inside a private key, which only its first line gives away. */
const LINES_OF_LEAD_IN = 150;
/** Read past the cut, so that a secret across it is still recognised. */
const BYTES_PAST_CUT = 1024;

export interface TextRequest {
  startLine: number;
  lineCount: number;
  maxTokens: number;
  maxLineChars: number;
  signal: AbortSignal;
}

export interface TextRead {
  type: "text";
  file: {
    filePath: string;
    content: string;
    numLines: number;
    startLine: number;
    totalLines: number;
    truncatedByTokenCap?: boolean;
  };
  /** What the model must know about the parts that it was not shown. */
  notes: string[];
}

export interface TextPage {
  output: TextRead;
  content: string;
  /** Whether the page runs to the end of the file, and whether any of its lines was cut. */
  reachesEnd: boolean;
  cut: boolean;
}

export async function readText(
  file: { path: string; descriptor: number; stats: Stats },
  { startLine, lineCount, maxTokens, maxLineChars, signal }: TextRequest,
  { config: { limits }, secrets }: FileServices,
): Promise<TextPage> {
  const from = Math.max(1, startLine - LINES_OF_LEAD_IN);
  const found: string[] = [];
  let budget = maxTokens * BYTES_PER_TOKEN;
  const scan = await scanLines(file.descriptor, {
    size: file.stats.size,
    from,
    to: startLine + lineCount - 1,
    maxLineBytes: maxLineChars * 4 + BYTES_PAST_CUT,
    toEnd: file.stats.size <= limits.loadMaxBytes,
    signal,
    take(raw, number) {
      const line = raw.slice(number === 1 && raw.startsWith("\ufeff") ? 1 : 0, raw.endsWith("\r") ? -1 : undefined);
      if (number >= startLine) budget -= Buffer.byteLength(line.slice(0, maxLineChars)) + `${number}\t\n`.length;
      if (budget < 0 && number > startLine) return false;
      found.push(line);
      return true;
    },
  });

  const whole =
    found.length > startLine - from
      ? secrets
          .mask(found.join("\n"))
          .split("\n")
          .slice(startLine - from)
      : [];
  const lines = whole.map((line) => truncate(line, maxLineChars));
  const cut = lines.some((line, index) => line !== whole[index]);
  const content = lines.join("\n");
  const lastLine = startLine + lines.length - 1;
  const reachesEnd = lastLine >= scan.lines;
  const capped = budget < 0 && !reachesEnd;

  const notes: string[] = [];
  if (scan.lines === 0) notes.push("The file is empty.");
  else if (lines.length === 0)
    notes.push(`Offset ${startLine} is past the end: the file has ${plural(scan.lines, "line")}.`);
  else if (!reachesEnd) {
    const total = scan.whole ? `${scan.lines}` : `a file of ${file.stats.size} bytes`;
    const cause = capped ? `, held to ${maxTokens} tokens` : "";
    notes.push(
      `PARTIAL view: lines ${startLine}-${lastLine} of ${total}${cause}. Continue with offset ${lastLine + 1}.`,
    );
  }
  if (cut) {
    notes.push(
      `Lines ending in … are cut at ${maxLineChars} characters. Reach the rest with allow_large, Grep -o, or cut -c in Bash.`,
    );
  }
  if (content.includes("\ufffd")) notes.push("\ufffd may stand for bytes that are not UTF-8. Edit around them.");

  const page = { filePath: file.path, content, numLines: lines.length, startLine, totalLines: scan.lines };
  return {
    output: { type: "text", file: capped ? { ...page, truncatedByTokenCap: true } : page, notes },
    content: scan.whole ? contentName(scan.whole.size, scan.whole.checksum) : changeStamp(file.stats),
    reachesEnd,
    cut,
  };
}

export function renderText({ file, notes = [] }: TextRead): string {
  const lines = file.numLines === 0 ? [] : file.content.split("\n");
  const numbered = lines.map((line, index) => `${file.startLine + index}\t${line}`);
  return [...numbered, ...notes.map((note) => `[${note}]`)].join("\n");
}
