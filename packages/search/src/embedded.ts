// scripts/build/generated.ts writes these files.
import bfs from "../generated/bfs.bin" with { type: "file" };
import digest from "../generated/digest.txt" with { type: "text" };
import rg from "../generated/rg.bin" with { type: "file" };
import ugrep from "../generated/ugrep.bin" with { type: "file" };

export type SearchProgram = "rg" | "bfs" | "ugrep";

/** Where to read each program. Inside the executable, these are not paths that the kernel can run. */
export const EMBEDDED: Record<SearchProgram, string> = { rg, bfs, ugrep };

/** A hash of the three programs' contents. */
export const DIGEST: string = digest;
