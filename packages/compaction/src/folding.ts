import { type ClearingDraft, defuseTags, fillTemplate, textOf } from "@rein/core";
import { archive } from "./archive.ts";
import { sum, textTokens } from "./estimate.ts";
import { isClearable, type Round, resultsOf } from "./layout.ts";
import { describeCall } from "./offload.ts";
import type { Policy } from "./policy.ts";
import template from "./prompts/folded-steps.md" with { type: "text" };
import type { View } from "./view.ts";

// A cleared round still costs its call, its placeholder and their framing in every request. A fold keeps what the
// model said, word for word, with one line for each call. Edits, answers and the user's messages are never folded.

const FRAME_TOKENS = 100;

/** The runs of neighbouring rounds before `limit` that are worth folding. */
export function foldableRuns({ layout, edits }: View, limit: Round, policy: Policy): Round[][] {
  const rounds = new Map(layout.rounds.map((round) => [round.entry.uuid, round]));
  const isSpent = ({ calls }: Round): boolean =>
    calls.length > 0 &&
    calls.every(
      ({ result }) =>
        result && isClearable(result) && (result.replaced || result.tokens < policy.clearSmallResultTokens),
    );
  const runs: Round[][] = [[]];
  for (const entry of edits.entries) {
    const round = rounds.get(entry.uuid);
    if (round === limit) break;
    if (round && isSpent(round)) runs.at(-1)?.push(round);
    else if (round || edits.folds.has(entry.uuid) || (entry.type === "user" && !("tool" in entry))) runs.push([]);
  }
  return runs.filter((run) => foldSaving(run) > 0);
}

export function foldSaving(run: Round[]): number {
  const saved = (round: Round): number =>
    round.replyTokens + sum(resultsOf(round), ({ tokens }) => tokens) - textTokens(steps(round));
  return sum(run, saved) - FRAME_TOKENS;
}

export function foldRun(run: Round[], directory: string): NonNullable<ClearingDraft["folds"]>[number] {
  const entries = run.flatMap((round) => [round.entry, ...resultsOf(round).map(({ entry }) => entry)]);
  const body = defuseTags(run.map(steps).join("\n"));
  const text = fillTemplate(template, { path: archive(entries, directory), steps: body });
  return { replies: run.map(({ entry }) => entry.uuid), text };
}

function steps(round: Round): string {
  const calls = resultsOf(round).map(
    (result) => `> ${describeCall(result)}${result.block.is_error ? " (failed)" : ""}`,
  );
  return [textOf(round.entry.message.content).trim(), ...calls].filter(Boolean).join("\n");
}
