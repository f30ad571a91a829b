import type { Extensions, Session } from "@rein/core";
import type { Feature } from "../feature.ts";
import type { Runtime } from "../runtime.ts";

export interface ExtensionsFeature extends Feature, Extensions {
  /** Queues a skill's whole body as a reminder, for a subagent that names it. */
  preloadSkill(name: string, session: Session, signal: AbortSignal): Promise<void>;
}

export function extensionsFeature(_runtime: Runtime): ExtensionsFeature {
  return {
    plugins: [],
    hooks: [],
    mcpServers: [],
    languageServers: [],
    outputStyles: [],
    binDirectories: [],
    agents: () => [],
    preloadSkill: async () => {},
  };
}
