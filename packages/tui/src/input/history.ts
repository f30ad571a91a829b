import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { type Config, ensurePrivateDirectory, isJsonObject, readTextFile, writeAtomic } from "@rein/settings";

const VERSION = 1;

/** The prompts typed in one directory, one JSON object to a line. */
export class PromptHistory {
  private readonly path: string;

  constructor(private readonly config: Config) {
    this.path = join(config.paths.projectState, "prompt-history");
  }

  add(text: string): void {
    if (this.config.limits.promptHistoryEntries === 0) return;
    try {
      ensurePrivateDirectory(this.config.paths.projectState);
      appendFileSync(this.path, `${JSON.stringify({ version: VERSION, text })}\n`, { mode: 0o600 });
    } catch {
      // The transcript is in the same folder, and its failure comes with the next step.
    }
  }

  /** Newest first, without repeats. */
  read(): string[] {
    const limit = this.config.limits.promptHistoryEntries;
    const lines = readTextFile(this.path, Infinity)?.split("\n").filter(Boolean) ?? [];
    const kept = lines.slice(Math.max(0, lines.length - limit));
    if (lines.length > limit * 2) writeAtomic(this.path, kept.map((line) => `${line}\n`).join(""));
    const texts = kept.flatMap((line) => {
      // A line that a crash cut short parses to nothing.
      const [value] = Bun.JSONL.parseChunk(`${line}\n`).values;
      return isJsonObject(value) && value.version === VERSION && typeof value.text === "string" ? value.text : [];
    });
    return [...new Set(texts.reverse())];
  }
}
