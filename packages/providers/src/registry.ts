import type { Config } from "@rein/settings";
import { anthropic } from "./definitions/anthropic.ts";
import type { ProviderDefinition } from "./provider.ts";

const BUILT_IN = [anthropic];

export function providerDefinitions(_config: Config): ProviderDefinition[] {
  return BUILT_IN;
}
