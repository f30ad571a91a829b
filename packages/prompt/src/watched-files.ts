import { type Attachment, fillTemplate } from "@rein/core";
import { statIfPresent } from "@rein/settings";
import template from "./texts/changed-files.md" with { type: "text" };

/** Notices when a file that the model recently saw is changed by anything but the file tools. */
export class WatchedFiles {
  /** Oldest first. */
  readonly #stamps = new Map<string, string>();

  watch(path: string, capacity: number): void {
    this.#stamps.delete(path);
    this.#stamps.set(path, stamp(path));
    for (const oldest of this.#stamps.keys()) {
      if (this.#stamps.size <= capacity) break;
      this.#stamps.delete(oldest);
    }
  }

  /** Names each changed file once: it is watched again only after the model has seen it again. */
  changes(): Attachment | undefined {
    const lines: string[] = [];
    for (const [path, before] of this.#stamps) {
      const now = stamp(path);
      if (now === before) continue;
      this.#stamps.delete(path);
      lines.push(now === "" ? `- ${path} (deleted)` : `- ${path}`);
    }
    if (lines.length === 0) return undefined;
    return { kind: "changed-files", role: "user", text: fillTemplate(template, { files: lines.join("\n") }) };
  }
}

function stamp(path: string): string {
  try {
    const stats = statIfPresent(path);
    return stats ? `${stats.size}:${stats.mtimeMs}` : "";
  } catch {
    return "unreadable";
  }
}
