import { printable, UserError } from "@rein/core";
import { credentialStatus } from "@rein/providers/credentials";
import { activateProfile, definitionNamed, removeProfile, saveProfile } from "@rein/providers/login";
import { type Profile, profilesPath, readProfiles } from "@rein/providers/profiles";
import type { Config } from "@rein/settings";
import type { Command } from "commander";
import { addConfigFlags, type ConfigFlags, configFromFlags } from "../config-flags.ts";
import { writeLine } from "../output.ts";

interface ProfileFlags extends ConfigFlags {
  profile?: string;
}

type LoginFlags = Omit<Profile, "apiKey"> & { profile?: string; keyStdin?: boolean };

export function register(program: Command): void {
  const auth = program.command("auth").description("Save, show and remove credentials");
  auth
    .command("login")
    .description("Save a key, a cloud provider or a local server as a profile, and make it active")
    .option(
      "--provider <name>",
      "anthropic, bedrock, mantle, vertex, foundry, openai, openrouter, ollama, or one from settings",
      "anthropic",
    )
    .option("--profile <name>", "the name to save it under (default: the provider's)")
    .option("--model <name>", "the model to use by default")
    .option("--base-url <url>", "the server's address")
    .option("--region <name>", "for Bedrock and Vertex")
    .option("--aws-profile <name>", "for Bedrock")
    .option("--project <id>", "for Vertex")
    .option("--resource <name>", "for Foundry")
    .option("--key-stdin", "read a key even where it is optional")
    .action(login);
  auth
    .command("use")
    .description("Make a saved profile the active one")
    .argument("<profile>")
    .action(async (name: string): Promise<void> => {
      const config = await configFromFlags({});
      await activateProfile(config, name);
      writeLine(`Profile "${name}" is active.`);
      explainIfOutranked(config, name);
    });
  auth
    .command("logout")
    .description("Remove a saved profile")
    .option("--profile <name>", "the one to remove (default: the active one)")
    .action(async (flags: ProfileFlags): Promise<void> => {
      writeLine(`Removed profile "${await removeProfile(await configFromFlags({}), flags.profile)}".`);
    });
  addConfigFlags(auth.command("status"))
    .description("Show which credentials a run would use; the status is 1 if there are none")
    .option("--profile <name>", "as if the run had this flag")
    .option("--json", "print JSON")
    .option("--text", "print text, which is the default")
    .action(status);
}

async function login({ profile, keyStdin, ...values }: LoginFlags): Promise<void> {
  const config = await configFromFlags({});
  const { label, servesClaude, requires } = definitionNamed(config, values.provider);
  const wantsKey = keyStdin || requires.some((fields) => fields.includes("apiKey"));
  const apiKey = wantsKey ? await readSecret(`${label} API key: `) : undefined;
  const name = profile ?? values.provider;
  await saveProfile(config, name, { ...values, apiKey });
  writeLine(`Saved profile "${name}" in ${profilesPath(config)}.`);
  if (servesClaude || values.model) explainIfOutranked(config, name);
  else writeLine(`It names no model, so pass --model ${values.provider}/NAME to each run.`);
}

function explainIfOutranked(config: Config, name: string): void {
  const { configured, source } = credentialStatus(config);
  if (configured && source !== `profile "${name}"`) {
    writeLine(printable(`Runs here still use ${source}. Pass --profile ${name} to use this one.`));
  }
}

/** Never from an argument, which other users and the shell's history would see. */
async function readSecret(prompt: string): Promise<string> {
  if (!process.stdin.isTTY) return Bun.stdin.text();
  const { createInterface } = await import("node:readline/promises");
  // With no output stream, nothing that is typed is echoed.
  const lines = createInterface({ input: process.stdin, terminal: true });
  process.stderr.write(prompt);
  try {
    for await (const line of lines) return line;
    throw new UserError("Cancelled. Nothing was saved.");
  } finally {
    lines.close();
    process.stderr.write("\n");
  }
}

async function status(flags: ProfileFlags & { json?: boolean }): Promise<void> {
  const config = await configFromFlags(flags);
  const current = credentialStatus(config, { profile: flags.profile });
  const saved = readProfiles(config);
  const profiles = Object.entries(saved.profiles).map(([name, { provider, model }]) => ({
    name,
    provider,
    model,
    active: name === saved.active,
  }));
  if (!current.configured) process.exitCode = 1;
  if (flags.json) return writeLine(JSON.stringify({ ...current, profiles }, null, 2));
  const lines = [
    `Provider: ${current.provider}`,
    `Credentials: ${current.configured ? current.source : "none. Run `rein auth login`."}`,
    ...profiles.map(({ name, provider, model, active }) => {
      return `Profile ${name}: ${[provider, model, active && "active"].filter(Boolean).join(", ")}`;
    }),
  ];
  writeLine(printable(lines.join("\n")));
}
