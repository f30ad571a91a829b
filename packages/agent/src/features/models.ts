import type { Models, Session } from "@rein/core";
import { createModels } from "@rein/providers/models";
import { requestDumper } from "@rein/providers/request-dump";
import type { Feature } from "../feature.ts";
import type { Runtime } from "../runtime.ts";

export interface ModelsFeature extends Feature, Models {}

export function modelsFeature({ config, options }: Runtime): ModelsFeature {
  const { fallbackModels, betas, profile, dumpRequests, maxBudgetUsd } = options;
  // A model is resolved before its session exists, so warnings wait for one.
  const warnings: string[] = [];
  const showWarnings = (session: Session): void => {
    for (const text of warnings.splice(0)) session.emit({ type: "notice", level: "warning", text });
  };
  return {
    ...createModels(config, {
      fallbackModels,
      betas,
      profile,
      onRequest: dumpRequests ? requestDumper(dumpRequests) : undefined,
      onWarning: (text) => warnings.push(text),
    }),
    sessionStarted(session) {
      const { id, provider, prices } = session.model;
      if (maxBudgetUsd !== undefined && prices.output === 0 && !session.subagent) {
        warnings.push(`${id} has no known price, so the budget cannot count it. Set "providers.${provider}.prices".`);
      }
      showWarnings(session);
    },
    beforeRequest: showWarnings,
    turnEnded: (_result, session) => showWarnings(session),
  };
}
