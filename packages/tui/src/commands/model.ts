import { credentialStatus } from "@rein/providers/credentials";
import { aliasedModels, type ListedModel, listModels } from "@rein/providers/listing";
import type { App } from "../app.ts";
import { type Option, pick, waitFor } from "../dialogs/prompts.ts";

export async function run(app: App): Promise<void> {
  const { agent, stage, view } = app;
  const { config, options: flags } = agent.runtime;
  const current = agent.session.model.id;
  const pickFrom = (
    models: Pick<ListedModel, "id" | "alias">[],
    ...more: Option<string>[]
  ): Promise<string | undefined> => {
    const listed = models.some(({ id }) => id === current) ? models : [{ id: current }, ...models];
    const options = listed.map(({ id, alias }) => ({
      label: id,
      detail: [alias, id === current && "in use"].filter(Boolean).join(", "),
      value: id,
    }));
    const selected = listed.findIndex(({ id }) => id === current);
    return stage.dialogs.open((exchange) =>
      pick(exchange, { title: "Model", options: [...options, ...more], selected }),
    );
  };

  const usable = aliasedModels(config, flags).filter(
    ({ id }) => credentialStatus(config, { ...flags, model: id }).configured,
  );
  let chosen = await pickFrom(usable, { label: "More…", detail: "ask each provider", value: "" });
  if (chosen === "") {
    const asking = listModels(config, flags);
    const listing = await stage.dialogs.open((exchange) => waitFor(exchange, "Asking each provider", asking));
    for (const { provider, message } of listing?.problems ?? []) view.notice("warning", `${provider}: ${message}`);
    chosen = listing && (await pickFrom(listing.models));
  }
  if (!chosen) return;
  await agent.setModel(chosen);
  app.say(`The model is ${agent.session.model.displayName}. /config sets the default.`);
}
