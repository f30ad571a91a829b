import { isMcpName, type Secrets, ToolError, textOf } from "@rein/core";
import { createSecrets } from "@rein/permissions/secrets/masking";
import { helperKeys } from "@rein/providers/key-helper";
import { readProfiles } from "@rein/providers/profiles";
import type { Config } from "@rein/settings";
import { credentialVariables } from "@rein/settings/credential-variables";
import type { Feature } from "../feature.ts";
import type { Runtime } from "../runtime.ts";
import explanation from "./secrets.md" with { type: "text" };

export interface SecretsFeature extends Feature, Secrets {}

const CREDENTIAL_HEADER = /auth|key|token|secret/i;

export function secretsFeature({ config }: Runtime): SecretsFeature {
  let known: { env: Config["env"]; values: string[] } | undefined;
  const credentials = (): string[] => {
    if (known?.env !== config.env) known = { env: config.env, values: configuredCredentials(config) };
    return [...helperKeys, ...known.values];
  };
  const secrets = createSecrets({ enabled: () => config.settings.maskSecrets !== false, credentials });
  return {
    ...secrets,
    // A login may have come between two prompts.
    beforePrompt() {
      known = undefined;
    },
    // Only rein's own file tools can put the value back.
    beforeTool({ tool, input }) {
      if (!isMcpName(tool.name) || !secrets.holdsMask(JSON.stringify(input))) return;
      throw new ToolError(
        "This call holds a secret's mask, which the server would take for the value, so it was not made. Use Edit for a file that holds a secret.",
      );
    },
    afterTools(outcomes, session) {
      if (!outcomes.some(({ result }) => secrets.holdsMask(textOf(result.content)))) return;
      session.remind({ kind: "secrets", key: "secrets", role: "system", text: explanation.trim() });
    },
  };
}

/** Longest first, in case one contains another. */
function configuredCredentials(config: Config): string[] {
  const { privateEnv: env } = config;
  const providers = Object.values(config.settings.providers ?? {});
  const headers = [
    ...providers.flatMap((provider) => Object.entries(provider.headers ?? {})),
    ...(env.ANTHROPIC_CUSTOM_HEADERS?.split("\n").map((line) => line.split(/:(.*)/)) ?? []),
  ];
  const values = [
    ...credentialVariables(env, config.settings).map((name) => env[name]),
    ...headers.map(([name = "", value]) =>
      CREDENTIAL_HEADER.test(name) ? value?.trim().split(" ").at(-1) : undefined,
    ),
    ...savedKeys(config),
  ];
  return values.flatMap((value) => value?.trim() || []).sort((a, b) => b.length - a.length);
}

function savedKeys(config: Config): (string | undefined)[] {
  try {
    return Object.values(readProfiles(config).profiles).map(({ apiKey }) => apiKey);
  } catch {
    // A run that needs a broken file reports it.
    return [];
  }
}
