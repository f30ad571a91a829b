import { aliasedModels, type ListedModel, listModels } from "@rein/providers/listing";
import type { App } from "../app.ts";
import { type Option, pick } from "../dialogs/prompts.ts";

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

  let chosen = await pickFrom(aliasedModels(config, flags), { label: "More…", detail: "ask each provider", value: "" });
  if (chosen === "") {
    const { models, problems } = await listModels(config, flags);
    for (const { provider, message } of problems) view.notice("warning", `${provider}: ${message}`);
    chosen = await pickFrom(models);
  }
  if (!chosen) return;
  await agent.setModel(chosen);
  app.say(`The model is ${agent.session.model.displayName} for this conversation. /config sets the default.`);
}
