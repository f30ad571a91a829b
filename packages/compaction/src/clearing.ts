import type { ClearingDraft, Prices } from "@rein/core";
import { sum } from "./estimate.ts";
import { foldableRuns, foldRun, foldSaving } from "./folding.ts";
import { isWholeAndClearable, type Round, resultsOf, type SentResult } from "./layout.ts";
import { placeholderFor } from "./offload.ts";
import type { Policy } from "./policy.ts";
import type { View } from "./view.ts";

const PLACEHOLDER_TOKENS = 60;
/** For a model that costs nothing or whose prices are unknown: a rewrite still takes time. */
const USUAL_PRICES = { cacheRead: 0.1, cacheWrite: 1.25 };

interface Candidate {
  round: Round;
  result: SentResult;
}

/** Saves old results to disk and gives the entry that replaces them, if it is time and it pays. */
export function planClearing(view: View, policy: Policy, prices: Prices, directory: string): ClearingDraft | undefined {
  const { layout, meter } = view;
  const held = layout.clearableTokens * meter.ratio;
  if (held <= policy.clearMinSavingTokens) return undefined;
  const cold = isCacheCold(view, policy);
  if (held <= policy.clearTriggerTokens && !cold) return undefined;

  const old = oldResults(view, policy);
  const large = old.filter(({ result }) => result.tokens >= policy.clearSmallResultTokens);
  const chosen = [large, old].find((some) => savingOf(some) * meter.ratio > policy.clearMinSavingTokens);
  const first = chosen?.[0]?.round;
  if (!chosen || !first) return undefined;

  const { cacheRead, cacheWrite } = prices.cacheRead > 0 ? prices : USUAL_PRICES;
  // A conversation that has gone on for long is likely to go on as long again.
  const horizon = Math.max(policy.clearPaybackRounds, layout.rounds.length + view.edits.folds.size);
  const alwaysPays = cold || !policy.cache || view.tokens >= policy.warnAt;
  const pays = (span: number, saving: number): boolean =>
    alwaysPays || (span - saving) * (cacheWrite - cacheRead) <= saving * cacheRead * horizon;
  if (!pays(layout.tokens - first.tokensBefore, savingOf(chosen))) return undefined;

  const runs = foldableRuns(view, first, policy);
  const saving = sum(runs, foldSaving);
  const span = first.tokensBefore - (runs[0]?.[0]?.tokensBefore ?? 0);
  const folds = saving * meter.ratio > policy.foldMinSavingTokens && pays(span, saving);
  return {
    type: "clearing",
    replacements: Object.fromEntries(
      chosen.map(({ result }) => [result.entry.uuid, placeholderFor(result, directory)]),
    ),
    folds: folds ? runs.map((run) => foldRun(run, directory)) : undefined,
  };
}

/** Leaves out the newest results, and the last round, which the model has not seen. */
function oldResults({ layout: { rounds } }: View, policy: Policy): Candidate[] {
  const all = rounds
    .flatMap((round) => resultsOf(round).map((result) => ({ round, result })))
    .filter(({ result }) => isWholeAndClearable(result));
  return all
    .slice(0, Math.max(0, all.length - policy.clearKeepResults))
    .filter(({ round, result }) => round !== rounds.at(-1) && result.tokens > PLACEHOLDER_TOKENS);
}

function savingOf(candidates: Candidate[]): number {
  return sum(candidates, ({ result }) => result.tokens - PLACEHOLDER_TOKENS);
}

/** Whether the next request rewrites the cache whatever is done now. */
function isCacheCold({ edits }: View, policy: Policy): boolean {
  const lastUsed = edits.entries[edits.lastReply]?.timestamp ?? "";
  return edits.changedFrom === 0 || Date.now() - Date.parse(lastUsed) > policy.cacheLifetimeMs;
}
