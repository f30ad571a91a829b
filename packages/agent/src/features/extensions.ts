import type { Extensions } from "@rein/core";
import type { Feature } from "../feature.ts";
import type { Runtime } from "../runtime.ts";

export interface ExtensionsFeature extends Feature, Extensions {}

export function extensionsFeature(_runtime: Runtime): ExtensionsFeature {
  return {
    plugins: [],
    hooks: [],
    mcpServers: [],
    languageServers: [],
    outputStyles: [],
    binDirectories: [],
    agents: () => [],
  };
}
