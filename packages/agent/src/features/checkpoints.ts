import type { Feature } from "../feature.ts";
import type { Runtime } from "../runtime.ts";

export type CheckpointsFeature = Feature;

export function checkpointsFeature(_runtime: Runtime): CheckpointsFeature {
  return {};
}
