import type { Hooks } from "@rein/core";
import type { Feature } from "../feature.ts";
import type { Runtime } from "../runtime.ts";

export interface HooksFeature extends Feature, Hooks {}

export function hooksFeature(_runtime: Runtime): HooksFeature {
  return { listensTo: () => false, fire: async () => ({ context: [], specific: [] }), add: () => () => {} };
}
