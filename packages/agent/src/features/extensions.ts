import type { Extensions, Session } from "@rein/core";
import { findPlaces, mayHavePlugins, refuseSideloading } from "@rein/plugins/places";
import type { Catalogue } from "@rein/plugins/types";
import type { Feature } from "../feature.ts";
import type { Runtime } from "../runtime.ts";

export interface ExtensionsFeature extends Feature, Extensions, Pick<Catalogue, "skills" | "problems"> {
  /** Queues a skill's whole body as a reminder, for a subagent that names it. */
  preloadSkill(name: string, session: Session, signal: AbortSignal): Promise<void>;
}

const NOTHING: Catalogue = {
  plugins: [],
  hooks: [],
  mcpServers: [],
  languageServers: [],
  outputStyles: [],
  binDirectories: [],
  skills: [],
  agents: [],
  problems: [],
};

export function extensionsFeature({ config, options }: Runtime): ExtensionsFeature {
  refuseSideloading(config, options);
  const places = findPlaces(config, options);
  const any = places.length > 0 || options.agents || mayHavePlugins(config, options);
  const catalogue = any
    ? (require("@rein/plugins/catalogue") as typeof import("@rein/plugins/catalogue")).loadCatalogue(
        config,
        options,
        places,
      )
    : NOTHING;
  return { ...catalogue, agents: () => catalogue.agents, preloadSkill: async () => {} };
}
