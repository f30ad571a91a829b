import type { Feature } from "../feature.ts";
import type { Runtime } from "../runtime.ts";

export type McpFeature = Feature;

export function mcpFeature(_runtime: Runtime): McpFeature {
  return {};
}
