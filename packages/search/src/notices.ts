// scripts/build/notices.ts writes this file.
import notices from "../generated/notices.txt" with { type: "text" };

/** The licence notices of everything that the executable embeds. */
export const NOTICES: string = notices;
