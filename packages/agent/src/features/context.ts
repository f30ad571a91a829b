import { type ContextEngine, type Session, UserError } from "@rein/core";
import type { Feature } from "../feature.ts";
import type { Runtime } from "../runtime.ts";

export interface ContextFeature extends Feature {
  /** The engine calls `reattach` after recording a compaction, and before it builds the next request. */
  createEngine(session: Session, reattach: () => Promise<void>): ContextEngine;
}

export function contextFeature(_runtime: Runtime): ContextFeature {
  throw new UserError("No context engine is built in.");
}
