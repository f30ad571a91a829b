import type { Feature } from "../feature.ts";
import type { Runtime } from "../runtime.ts";

export interface ShellFeature extends Feature {
  /** Scripts sourced before each command: where hooks write through CLAUDE_ENV_FILE. */
  readonly envFiles: string[];
}

export function shellFeature(_runtime: Runtime): ShellFeature {
  return { envFiles: [] };
}
