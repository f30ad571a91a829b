import type { Models } from "@rein/core";
import { createModels } from "@rein/providers/models";
import { requestDumper } from "@rein/providers/request-dump";
import type { Feature } from "../feature.ts";
import type { Runtime } from "../runtime.ts";

export interface ModelsFeature extends Feature, Models {}

export function modelsFeature({ config, options }: Runtime): ModelsFeature {
  const { fallbackModels, betas, profile, dumpRequests } = options;
  return createModels(config, {
    fallbackModels,
    betas,
    profile,
    onRequest: dumpRequests ? requestDumper(dumpRequests) : undefined,
    onWarning: (text) => config.warnings.push(text),
  });
}
