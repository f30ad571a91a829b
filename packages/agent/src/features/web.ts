import type { Feature } from "../feature.ts";
import type { Runtime } from "../runtime.ts";

export function webFeature(_runtime: Runtime): Feature {
  return {};
}
