import { type Attachment, fillTemplate, type ModelInfo } from "@rein/core";
import type { Config, Settings } from "@rein/settings";
import { mergeLayers } from "@rein/settings/merge";
import template from "./texts/attribution.md" with { type: "text" };

/** Empty means none; undefined means that these settings do not say. */
interface Credit {
  commit?: string;
  pr?: string;
}

function creditIn({ attribution, includeCoAuthoredBy }: Settings, trailer: string): Credit {
  if (attribution === false) return { commit: "", pr: "" };
  const { commit, pr, commitTrailers } =
    typeof attribution === "object" ? attribution : ({} as Credit & { commitTrailers?: boolean });
  if (commitTrailers === false) return { commit: "", pr };
  if (includeCoAuthoredBy === false && !commitTrailers) return { commit: commit ?? "", pr: pr ?? "" };
  return { commit: commit ?? (commitTrailers || includeCoAuthoredBy ? trailer : undefined), pr };
}

/** Undefined when git instructions are off, unless the organisation has a rule. */
export function attribution(config: Config, model: ModelInfo): Attachment | undefined {
  const isClaude = /claude/i.test(model.id);
  const name = isClaude && !/claude/i.test(model.displayName) ? `Claude ${model.displayName}` : model.displayName;
  const address = isClaude ? "noreply@anthropic.com" : "noreply@rein.invalid";
  const trailer = `Co-Authored-By: {model} <${address}>`;
  const managed = creditIn(mergeLayers(config.layers.filter(({ source }) => source === "managed")), trailer);
  if (config.settings.includeGitInstructions === false && (managed.commit ?? managed.pr) === undefined)
    return undefined;
  const own = creditIn(config.settings, trailer);
  const rule = (subject: string, text: string, enforced: boolean): string => {
    const authority = enforced ? " (the organisation's rule, which no instruction changes)" : "";
    if (text === "") return `Add no attribution to ${subject}${authority}.`;
    return `End ${subject} with${authority}:\n${text.replaceAll("{model}", () => name)}`;
  };
  const text = fillTemplate(template, {
    commit: rule("commit messages", managed.commit ?? own.commit ?? trailer, managed.commit !== undefined),
    pullRequest: rule("pull request descriptions", managed.pr ?? own.pr ?? "", managed.pr !== undefined),
  });
  return { kind: "attribution", role: "user", key: "attribution", text };
}
