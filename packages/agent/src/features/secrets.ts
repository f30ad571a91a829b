import type { Secrets } from "@rein/core";
import type { Feature } from "../feature.ts";
import type { Runtime } from "../runtime.ts";

export interface SecretsFeature extends Feature, Secrets {}

export function secretsFeature(_runtime: Runtime): SecretsFeature {
  return { mask: (text) => text, restore: (text) => text, holdsMask: () => false };
}
