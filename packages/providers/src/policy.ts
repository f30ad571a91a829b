import { UserError } from "@rein/core";
import type { Site } from "./sites.ts";

/** Holds a provider to the managed `allowedProviders`. Another address counts only if managed settings name it too. */
export function requireAllowedProvider({ definition, context }: Site): void {
  const managed = context.config.layers.filter(({ source }) => source === "managed");
  const policy = managed.findLast(({ values }) => values.allowedProviders);
  if (!policy) return;

  const { name, variables, urlInSettings } = definition;
  const variable = variables.baseUrl ?? "";
  const address = context.env[variable] || urlInSettings;
  const entry = address ? "customEndpoint" : name;
  const pinned = managed.flatMap(({ values }) => [values.env?.[variable], values.providers?.[name]?.baseUrl]);
  if (policy.values.allowedProviders?.includes(entry) && (!address || pinned.includes(address))) return;
  const what = address ? `${name} at an address that it does not name` : name;
  throw new UserError(
    `"allowedProviders" in ${policy.path} rules out ${what}. Choose another provider, or ask your administrator.`,
  );
}
