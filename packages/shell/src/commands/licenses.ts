import type { Command } from "commander";
import { writeLine } from "../output.ts";

export function register(program: Command): void {
  program
    .command("licenses")
    .description("Print the licence notices of rein and of all that it embeds")
    .action(async (): Promise<void> => {
      const { NOTICES } = await import("@rein/search/notices");
      writeLine(NOTICES);
    });
}
