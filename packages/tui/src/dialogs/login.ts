import { UserError } from "@rein/core";
import { listModels } from "@rein/providers/listing";
import { definitionNamed, type LoginChoice, type LoginField, loginChoices, saveProfile } from "@rein/providers/login";
import { type Profile, profilesPath } from "@rein/providers/profiles";
import { type Config, updateSettings } from "@rein/settings";
import { shortPath } from "../text/layout.ts";
import { yellow } from "../text/style.ts";
import { askForm, type FormField } from "./form.ts";
import { choose, paragraph, pick, waitFor } from "./prompts.ts";
import type { Exchange } from "./queue.ts";

const KINDS: Record<string, string> = {
  anthropic: "an API key",
  bedrock: "your AWS account",
  mantle: "your AWS account",
  vertex: "your Google Cloud project",
  foundry: "your Azure resource",
  openai: "an API key",
  openrouter: "an API key",
  ollama: "a local server",
  local: "llama.cpp, vLLM, LM Studio, a gateway",
};

/** A provider of its own, so that no other's key or address in the environment can stand in for it. */
function withLocalServer(config: Config): Config {
  const providers = { local: {}, ...config.settings.providers };
  return { ...config, settings: { ...config.settings, providers } };
}

function setups(config: Config): LoginChoice[] {
  return loginChoices(withLocalServer(config)).map((choice) => {
    if (choice.provider !== "local") return choice;
    const fields = choice.fields.map((one) => ({ ...one, required: one.required || one.field === "baseUrl" }));
    return { ...choice, label: "Another OpenAI-compatible server", fields };
  });
}

/** Asks for a provider and what it needs, and saves them as the active profile. False if the person cancels. */
export async function setUpProvider(exchange: Exchange): Promise<boolean> {
  const { config } = exchange.stage;
  const options = setups(config).map((setup) => ({ label: setup.label, detail: KINDS[setup.provider], value: setup }));
  while (true) {
    const setup = await choose(exchange, { title: "Where should rein get its model?", options });
    if (!setup) return false;
    if (await fillIn(exchange, setup)) return true;
  }
}

/** What was entered stays in the form until it is saved. */
async function fillIn(exchange: Exchange, { provider, label, fields }: LoginChoice): Promise<boolean> {
  const { config } = exchange.stage;
  const needsModel = fields.some(({ field, required }) => field === "model" && required);
  const rank = ({ field, required }: LoginField): number =>
    field === "model" ? 2 : required || (field === "baseUrl" && provider === "ollama") ? 0 : 1;
  const ordered = fields.toSorted((a, b) => rank(a) - rank(b));
  const profile: Profile = { provider };
  let body = paragraph(
    `What you enter is kept in ${shortPath(profilesPath(config), config)}, which only you can read.`,
  );
  while (true) {
    const form = ordered.map((one) => formField(one, profile[one.field]));
    const answers = await askForm(exchange, { title: label, body }, form);
    if (!answers) return false;
    for (const [index, { field }] of ordered.entries()) profile[field] = answers[index] || undefined;
    try {
      if (needsModel) profile.model ??= await pickModel(exchange, profile);
      if (needsModel && !profile.model) continue;
      await saveProfile(withLocalServer(config), provider, profile);
      if (provider === "local") {
        await updateSettings(config, "user", ({ providers, ...rest }) => ({
          ...rest,
          providers: { local: {}, ...(providers as object) },
        }));
      }
      return true;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      body = paragraph(error.message, yellow);
    }
  }
}

function formField({ field, label, required, secret }: LoginField, value: string | undefined): FormField {
  if (field === "model" && required) return { label, value, placeholder: "leave empty to choose from a list" };
  return { label, value, required, secret, placeholder: required ? "" : "optional" };
}

async function pickModel(exchange: Exchange, { provider, apiKey = "", baseUrl }: Profile): Promise<string | undefined> {
  const config = withLocalServer(exchange.stage.config);
  const { variables } = definitionNamed(config, provider);
  // Only the key that was entered goes to the address that was entered.
  const env = {
    ...config.privateEnv,
    [variables.apiKey ?? ""]: apiKey,
    ...(baseUrl && { [variables.baseUrl ?? ""]: baseUrl }),
  };
  const listing = await waitFor(
    exchange,
    "Asking for its models",
    listModels({ ...config, privateEnv: env }, { provider }),
  );
  if (!listing) return undefined;
  const names = listing.models.map(({ id }) => id.slice(provider.length + 1));
  if (names.length === 0) {
    const problem = listing.problems[0]?.message ?? "It has none. Load one, or type its name.";
    const inFormTerms = problem
      .replace(`${variables.baseUrl}`, "the base URL")
      .replace(`${variables.apiKey}`, "the key");
    throw new UserError(`No list of models: ${inFormTerms}`);
  }
  return pick(exchange, { title: "Model", options: names.map((value) => ({ label: value, value })) });
}
