import { parseJsonLines } from "../../test/support/index.ts";
import type { OutputLine } from "./instance.ts";

/** Memory may wander with the context and the collector, by this much, and still count as level. */
const MEMORY_GROWTH_ALLOWED = 1.2;
/** With fewer samples, the process is still warming up. */
const MEMORY_SAMPLES_NEEDED = 2000;

/** Names a message's calls and results, or a plain reply. */
export function keysOf({ message }: OutputLine): string[] {
  return (message?.content ?? []).flatMap((block) => {
    if (block.type === "tool_use") return `call ${block.id}`;
    if (block.type === "tool_result") return `result ${block.tool_use_id} ${Bun.hash(JSON.stringify(block))}`;
    return block.type === "text" && message?.id ? `reply ${message.id}` : [];
  });
}

/** A full disk or a kill may leave a torn line, which holds nothing that was finished. */
export function recordedKeys(transcript: string): Set<string> {
  const lines = transcript.split("\n").flatMap((line) => {
    try {
      return parseJsonLines(line) as unknown as OutputLine[];
    } catch {
      return [];
    }
  });
  return new Set(lines.flatMap(keysOf));
}

export function repeated(ids: string[]): string[] {
  return [...Map.groupBy(ids, (id) => id)].flatMap(([id, runs]) => (runs.length > 1 ? id : []));
}

/** The median of each quarter of one process's life. */
export function quarterMedians(samples: number[]): number[] {
  return [0, 1, 2, 3].map((quarter) => {
    const part = samples.slice((samples.length * quarter) / 4, (samples.length * (quarter + 1)) / 4);
    return Math.round(part.sort((a, b) => a - b)[part.length >> 1] ?? 0);
  });
}

export function memoryGrows(samples: number[]): boolean {
  const [, second = 0, , last = 0] = quarterMedians(samples);
  return samples.length >= MEMORY_SAMPLES_NEEDED && last > second * MEMORY_GROWTH_ALLOWED;
}
