// Writes dist/rein, unless none of its inputs changed. See docs/building.md.
import { buildExecutable } from "./build/executable.ts";
import { BuildError } from "./build/run.ts";

try {
  if (await buildExecutable()) console.error("Built dist/rein");
} catch (error) {
  if (!(error instanceof BuildError)) throw error;
  console.error(error.message);
  process.exit(1);
}
