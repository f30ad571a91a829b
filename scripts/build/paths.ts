import { join } from "node:path";

export const ROOT: string = join(import.meta.dirname, "../..");
export const EXECUTABLE: string = join(ROOT, "dist/rein");
/** State that belongs to this checkout and can be deleted at any time. */
export const SCRATCH: string = join(ROOT, ".cache");
