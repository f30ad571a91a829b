import { homedir } from "node:os";
import { join } from "node:path";

export const ROOT: string = join(import.meta.dirname, "../..");
export const EXECUTABLE: string = join(ROOT, "dist/rein");
/** State that belongs to this checkout and can be deleted at any time. */
export const SCRATCH: string = join(ROOT, ".cache");
/** What the build hands to packages/search to embed. */
export const GENERATED: string = join(ROOT, "packages/search/generated");
/** Downloads and compiled programs, shared by every checkout of this user. */
export const SHARED_CACHE: string = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "rein-build");
