import type { Settings } from "./schema/index.ts";
import { isSwitchedOn } from "./switches.ts";

const WELL_KNOWN =
  /_API_KEY$|^ANTHROPIC_.*TOKEN$|^CLAUDE_CODE_OAUTH_TOKEN$|^AWS_(SECRET_ACCESS_KEY|SESSION_TOKEN|BEARER_TOKEN_BEDROCK)$|^AZURE_CLIENT_SECRET$/;

export function credentialVariables(env: Record<string, string>, { providers = {} }: Settings): string[] {
  const named = Object.values(providers).map(({ apiKeyEnv }) => apiKeyEnv);
  return Object.keys(env).filter((name) => WELL_KNOWN.test(name) || named.includes(name));
}

/** What child processes get: without credentials, if the user asked for that. */
export function sharedEnvironment(env: Record<string, string>, settings: Settings): Record<string, string> {
  if (!isSwitchedOn(env.CLAUDE_CODE_SUBPROCESS_ENV_SCRUB)) return env;
  const withheld = [...credentialVariables(env, settings), "ANTHROPIC_CUSTOM_HEADERS"];
  return Object.fromEntries(Object.entries(env).filter(([name]) => !withheld.includes(name)));
}
