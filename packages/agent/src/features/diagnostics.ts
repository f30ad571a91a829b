import type { Feature } from "../feature.ts";
import type { Runtime } from "../runtime.ts";

export function diagnosticsFeature(_runtime: Runtime): Feature {
  return {};
}
