import * as z from "zod";
import type { Profiles } from "./profiles.ts";

const text = z.string().optional();

export const profilesSchema: z.ZodType<Profiles> = z.object({
  version: z.literal(1, "this rein reads version 1 only"),
  active: text,
  profiles: z.record(
    z.string(),
    z.object({
      provider: z.string(),
      model: text,
      apiKey: text,
      baseUrl: text,
      region: text,
      project: text,
      resource: text,
      awsProfile: text,
    }),
  ),
});
