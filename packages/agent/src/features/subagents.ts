import type { Session, Tool } from "@rein/core";
import type { Feature } from "../feature.ts";
import type { Runtime } from "../runtime.ts";

export interface SubagentsFeature extends Feature {
  /** Whether the agent that `session` runs as may have this tool. */
  allows(tool: Tool, session: Session): boolean;
}

export function subagentsFeature(_runtime: Runtime): SubagentsFeature {
  return { allows: () => true };
}
