import { Command } from "commander";

export async function runCli(args: string[]): Promise<void> {
  await new Command("rein").parseAsync(args, { from: "user" });
}
