import { type Models, UserError } from "@rein/core";
import type { Feature } from "../feature.ts";
import type { Runtime } from "../runtime.ts";

export interface ModelsFeature extends Feature, Models {}

export function modelsFeature(_runtime: Runtime): ModelsFeature {
  throw new UserError("No provider is built in.");
}
