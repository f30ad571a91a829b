import type { LimitGroup } from "./limit.ts";

export const pluginsLimits = {
  skillDescriptionMaxChars: {
    default: 1536,
    min: 1,
    description: "Characters of a skill's description in the listing.",
  },
} satisfies LimitGroup;
