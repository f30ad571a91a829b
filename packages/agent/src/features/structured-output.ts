import type { Feature } from "../feature.ts";
import type { Runtime } from "../runtime.ts";

export interface StructuredOutputFeature extends Feature {
  /** What the model handed in during the latest turn. */
  value?: unknown;
}

export function structuredOutputFeature(_runtime: Runtime): StructuredOutputFeature {
  return {};
}
