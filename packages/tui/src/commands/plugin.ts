import { shellQuote } from "@rein/core";
import { type InstalledPlugin, listAvailable, listInstalled } from "@rein/plugins/manage/inventory";
import { install } from "@rein/plugins/manage/operations";
import type { App } from "../app.ts";
import { askText, choose, type Option, paragraph, pick } from "../dialogs/prompts.ts";
import { revealed } from "../text/layout.ts";
import { yellow } from "../text/style.ts";

export async function run(app: App): Promise<void> {
  const { stage, view } = app;
  const warn = (text: string): void => view.notice("warning", text);
  const installed = listInstalled(stage.config, warn).map((plugin) => ({
    label: plugin.id,
    detail: `${plugin.errors.length > 0 ? "broken" : plugin.enabled ? "on" : "off"} · ${plugin.description ?? ""}`,
    value: () => manage(app, plugin),
  }));
  const offered = listAvailable(stage.config, warn)
    .filter((plugin) => !plugin.installed)
    .map(({ id, description = "" }) => ({ label: id, detail: description, value: () => offer(app, id, description) }));
  const options = [...installed, ...offered, { label: "Add a marketplace…", value: () => addMarketplace(app) }];
  const action = await stage.dialogs.open((exchange) => pick(exchange, { title: "Plugins", options }));
  await action?.();
}

async function manage(
  app: App,
  { id, description = "", errors, enabled, installedBy }: InstalledPlugin,
): Promise<void> {
  const options: Option<string>[] = [
    enabled ? { label: "Switch it off", value: "disable" } : { label: "Switch it on", value: "enable" },
  ];
  if (installedBy === "rein")
    options.push({ label: "Update it", value: "update" }, { label: "Remove it", value: "uninstall" });
  const body = paragraph([description, ...errors].join("\n"));
  const action = await app.stage.dialogs.open((exchange) => choose(exchange, { title: id, body, options }));
  if (action) app.send(`/plugin ${action} ${shellQuote(id)}`);
}

async function offer(app: App, id: string, description: string): Promise<void> {
  const { dialogs, config } = app.stage;
  const scope = await dialogs.open((exchange) =>
    choose<"user" | "project" | "local">(exchange, {
      title: `Install ${id}?`,
      body: paragraph(description),
      options: [
        { label: "For you, everywhere", value: "user" },
        { label: "For you, in this project", value: "local" },
        { label: "For everyone in this project", value: "project" },
      ],
    }),
  );
  if (!scope) return;
  app.view.notice("info", `Fetching ${id}…`);
  const { text } = await install(config, id, { scope, confirm: (_id, runs) => confirmRuns(app, id, runs) });
  app.say(text);
  // As a command, so that it waits for a running turn to end.
  app.send("/reload-plugins", { silent: true });
}

/** It comes after a download, when the person may be typing again, so it is guarded like any question. */
async function confirmRuns({ stage }: App, id: string, runs: string[]): Promise<boolean> {
  const question = {
    title: `${id} can run these`,
    tone: yellow,
    body: paragraph(revealed(runs.join("\n"))),
    options: [
      { label: "Install it", value: true },
      { label: "Cancel", value: false },
    ],
  };
  return (await stage.dialogs.ask((exchange) => choose(exchange, question))) === true;
}

async function addMarketplace(app: App): Promise<void> {
  const question = { title: "Add a marketplace", placeholder: "owner/repository, a git address or a folder" };
  const source = await app.stage.dialogs.open((exchange) => askText(exchange, question));
  if (source) app.send(`/plugin marketplace add ${shellQuote(source)}`);
}
