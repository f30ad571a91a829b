import type { Session } from "@rein/core";
import type { Feature } from "../feature.ts";
import type { Runtime } from "../runtime.ts";

export interface PromptFeature extends Feature {
  /** Asked before each request; a change costs the whole cache. */
  systemPrompt(session: Session): string;
}

export function promptFeature(_runtime: Runtime): PromptFeature {
  return { systemPrompt: () => "You are rein, a coding agent." };
}
