import { type Entry, formatCount, inputTokens, type PrefixDraft, plural, type ReplyDraft } from "@rein/core";
import { sum } from "./estimate.ts";
import { table } from "./table.ts";
import { View } from "./view.ts";

export interface RequestAudit {
  timestamp: string;
  model: string;
  /** Set on a call made beside the conversation, which has no prediction. */
  purpose?: string;
  predicted?: number;
  billed: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
  costUSD: number;
  /** Tokens of the previous request that this one did not read from the cache, and why. */
  miss?: { tokens: number; cause: string };
}

/** A few tokens always follow the last breakpoint, so a read of this share of the previous request is a hit. */
const HIT_SHARE = 0.95;
const SHORTEST_CACHE_MS = 5 * 60_000;

/** Rebuilds each request of a transcript as it stood, and compares it with what was billed. */
export function auditRequests(entries: readonly Entry[]): RequestAudit[] {
  const view = new View();
  const compacted: Entry[][] = [];
  const audits: RequestAudit[] = [];
  const causes = new Set<string>();
  let live: Entry[] = [];
  let prefix: PrefixDraft | undefined;
  let model: string | undefined;
  let previous: RequestAudit | undefined;

  for (const entry of entries) {
    if (entry.type === "assistant") {
      const audit = billOf(entry);
      audits.push(audit);
      if (!entry.purpose) {
        audit.predicted = view.follow(live, prefix).tokens;
        audit.miss = previous && missOf(audit, previous, causes);
        previous = audit;
        causes.clear();
      }
    }
    const cause = causeIn(entry, prefix, model);
    if (cause) causes.add(cause);
    if (entry.type === "prefix") prefix = entry;
    else if (entry.type === "model") model = entry.id;
    else if (entry.type === "undo" && live[0]?.uuid === entry.compactionUuid)
      live = [...(compacted.pop() ?? []), ...live.slice(1)];
    else if (entry.type === "compaction") {
      compacted.push(live);
      live = [];
    }
    live.push(entry);
  }
  return audits;
}

function billOf({ timestamp, purpose, costUSD, message: { model, usage } }: Entry<ReplyDraft>): RequestAudit {
  const { cache_read_input_tokens: cacheRead, cache_creation_input_tokens: cacheWrite, output_tokens: output } = usage;
  return { timestamp, model, purpose, billed: inputTokens(usage), cacheRead, cacheWrite, output, costUSD };
}

function causeIn(entry: Entry, prefix: PrefixDraft | undefined, model: string | undefined): string | undefined {
  switch (entry.type) {
    case "prefix":
      return entry.system === prefix?.system ? "the tools changed" : "the system prompt changed";
    case "model":
      return entry.id === model ? undefined : "the model changed";
    case "clearing":
      return entry.folds ? "results were cleared and steps folded" : "results were cleared";
    case "compaction":
      return "compaction";
    case "undo":
      return "a compaction was undone";
    case "repair":
      return `the API refused part of the history (${entry.fault})`;
    default:
      return undefined;
  }
}

function missOf(audit: RequestAudit, previous: RequestAudit, causes: Set<string>): RequestAudit["miss"] {
  const reusable = Math.min(previous.billed, audit.billed);
  if (audit.cacheRead >= reusable * HIT_SHARE) return undefined;
  const idleMs = Date.parse(audit.timestamp) - Date.parse(previous.timestamp);
  const tokens = reusable - audit.cacheRead;
  if (causes.size > 0) return { tokens, cause: [...causes].join("; ") };
  if (previous.cacheRead + previous.cacheWrite === 0) return { tokens, cause: "the previous request was not cached" };
  if (idleMs > SHORTEST_CACHE_MS) return { tokens, cause: `idle for ${plural(Math.round(idleMs / 60_000), "minute")}` };
  return { tokens, cause: "same history: effort or thinking changed, or the server dropped it" };
}

export function describeAudits(audits: RequestAudit[]): string {
  const heading = ["#", "Predicted", "Billed", "Cache read", "Cache write", "Output", "Cost", "Note"];
  const rows = audits.map((audit, index) => [
    String(index + 1),
    audit.predicted === undefined ? "-" : formatCount(audit.predicted),
    ...[audit.billed, audit.cacheRead, audit.cacheWrite, audit.output].map(formatCount),
    dollars(audit.costUSD),
    audit.miss ? `cache miss of ${formatCount(audit.miss.tokens)}: ${audit.miss.cause}` : (audit.purpose ?? ""),
  ]);
  const total = (field: "billed" | "cacheRead" | "cacheWrite" | "output"): string =>
    formatCount(sum(audits, (audit) => audit[field]));
  const totals = ["All", "", total("billed"), total("cacheRead"), total("cacheWrite"), total("output")];
  const predicted = audits.filter((audit) => audit.predicted !== undefined && audit.billed > 0);
  const error =
    sum(predicted, (audit) => Math.abs((audit.predicted ?? 0) / audit.billed - 1)) / (predicted.length || 1);
  const misses = audits.filter(({ miss }) => miss).length;
  return [
    table([heading, ...rows, [...totals, dollars(sum(audits, ({ costUSD }) => costUSD))]], [0, 1, 2, 3, 4, 5, 6]),
    "",
    `Mean prediction error: ${(error * 100).toFixed(1)}%. Cache misses: ${misses}.`,
  ].join("\n");
}

function dollars(amount: number): string {
  return `$${amount.toFixed(4)}`;
}
