import { printable, UserError } from "@rein/core";
import type { Command } from "commander";
import { addConfigFlags, type ConfigFlags, configFromFlags } from "../config-flags.ts";
import { complain, writeLine } from "../output.ts";

export function register(program: Command): void {
  addConfigFlags(program.command("models"))
    .description("List the models that your providers serve")
    .argument("[provider]", "ask only this one, such as ollama")
    .option("--profile <name>", "credentials saved by `rein auth login`")
    .option("--json", "print JSON")
    .action(list);
}

async function list(
  provider: string | undefined,
  flags: ConfigFlags & { profile?: string; json?: boolean },
): Promise<void> {
  const { listModels } = await import("@rein/providers/listing");
  const { models, problems } = await listModels(await configFromFlags(flags), { provider, profile: flags.profile });
  if (models.length === 0 && problems.length === 0) {
    throw new UserError(
      provider
        ? `${provider} serves no model that you can use. Add one to the server.`
        : "No provider lists a model. Run `rein auth login`, or `rein models ollama` for a local Ollama.",
    );
  }
  if (flags.json) writeLine(JSON.stringify(models, null, 2));
  else for (const { id, alias } of models) writeLine(printable(alias ? `${id}  (${alias})` : id));
  for (const problem of problems) complain(`${problem.provider}: ${problem.message}`);
  if (problems.length > 0) process.exitCode = 1;
}
