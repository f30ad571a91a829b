import { buildExecutable } from "./executable.ts";

export async function setup(): Promise<void> {
  await buildExecutable();
}
