import type { Config } from "@rein/settings";
import { route } from "./names.ts";
import { credentialSourceOf, findSites } from "./sites.ts";

export interface CredentialStatus {
  provider: string;
  configured: boolean;
  /** A variable's name, `apiKeyHelper`, `profile "work"` and the like, or `none`. */
  source: string;
}

/** Whether the provider of `model`, or of the default model, is set up. Runs no command and opens no connection. */
export function credentialStatus(config: Config, options: { model?: string; profile?: string } = {}): CredentialStatus {
  const { site } = route(findSites(config, options), options.model);
  const source = credentialSourceOf(site);
  const configured =
    source !== undefined || site.definition.requires.length === 0 || site.definition.switch !== undefined;
  return { provider: site.definition.name, configured, source: source ?? "none" };
}
