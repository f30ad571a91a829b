import type { Command } from "commander";
import { addAgentFlags, type RunFlags } from "../run-flags.ts";

export function register(program: Command): void {
  const command = program
    .command("acp")
    .description("Serve an editor through the Agent Client Protocol, on standard input and output")
    .action(async (flags: Omit<RunFlags, "sessionPersistence">) => {
      const { serveEditor } = await import("../acp/server.ts");
      await serveEditor({ ...flags, sessionPersistence: true });
    });
  addAgentFlags(command);
}
