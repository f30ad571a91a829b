import { join } from "node:path";
import { type Config, parseJson } from "@rein/settings";
import type { ProfileField } from "./provider.ts";

export type Profile = { provider: string; model?: string } & Partial<Record<ProfileField, string>>;

export interface Profiles {
  version: 1;
  /** Used when the environment sets up no provider of Claude. */
  active?: string;
  profiles: Record<string, Profile>;
}

export function profilesPath(config: Config): string {
  return join(config.paths.reinHome, "credentials.json");
}

export function readProfiles(config: Config): Profiles {
  const path = profilesPath(config);
  const text = config.texts.read(path);
  if (!text?.trim()) return { version: 1, profiles: {} };
  const { profilesSchema } = require("./profiles-schema.ts") as typeof import("./profiles-schema.ts");
  return parseJson(text, path, profilesSchema);
}
