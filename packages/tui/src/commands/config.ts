import { UserError } from "@rein/core";
import { listOutputStyles } from "@rein/prompt/output-styles";
import { aliasedModels } from "@rein/providers/listing";
import { type SettingSource, settingsPath, updateSettings } from "@rein/settings";
import type { App } from "../app.ts";
import { pick } from "../dialogs/prompts.ts";
import { editFile } from "../input/external-editor.ts";
import { shortPath } from "../text/layout.ts";
import { configureStyles } from "../text/style.ts";

interface Setting {
  key: string;
  values: unknown[];
  source?: SettingSource;
  /** When it takes effect, if not at once. */
  delay?: string;
}

function settingsOf({ agent, view }: App): Setting[] {
  const { config, options, extensions } = agent.runtime;
  const styles = listOutputStyles(config, extensions.outputStyles, (text) => view.notice("warning", text));
  const models = new Set([...aliasedModels(config, options).map(({ alias }) => alias), agent.session.model.id]);
  return [
    { key: "model", values: [...models], delay: "the next start" },
    { key: "outputStyle", values: styles.map(({ name }) => name), source: "local", delay: "the next conversation" },
    { key: "theme", values: ["auto", "dark", "light"] },
    { key: "verbose", values: [true, false] },
    { key: "autoCompactEnabled", values: [true, false] },
    { key: "autoMemoryEnabled", values: [true, false] },
    { key: "respectGitignore", values: [true, false] },
    {
      key: "preferredNotifChannel",
      values: ["auto", "terminal_bell", "iterm2", "kitty", "ghostty", "notifications_disabled"],
    },
  ];
}

function current({ stage }: App, key: string): unknown {
  return (stage.config.settings as Record<string, unknown>)[key];
}

export async function run(app: App, args: string): Promise<void> {
  await (args ? assign(app, args) : browse(app));
  configureStyles(app.stage.config);
}

async function assign(app: App, args: string): Promise<void> {
  const [, key, text = ""] = /^(\w+)[\s=]+(.+)$/.exec(args) ?? [];
  const settings = settingsOf(app);
  const setting = settings.find((one) => one.key === key);
  if (!setting) {
    throw new UserError(`Use /config KEY=VALUE, where KEY is one of: ${settings.map((one) => one.key).join(", ")}.`);
  }
  const value = key === "model" ? text : setting.values.find((one) => `${one}` === text);
  if (value === undefined && text !== "default") {
    throw new UserError(`${key} cannot be "${text}". Choose ${setting.values.join(", ")} or default.`);
  }
  await save(app, setting, text === "default" ? undefined : value);
}

async function browse(app: App): Promise<void> {
  const { stage, view } = app;
  const { config } = stage;
  const path = settingsPath(config, "user");
  const options = settingsOf(app).map((one) => ({
    label: one.key,
    detail: `${current(app, one.key) ?? "default"}`,
    value: one,
  }));
  const file = { label: "Edit the file…", detail: shortPath(path, config), value: "file" as const };
  const setting = await stage.dialogs.open((exchange) =>
    pick<Setting | "file">(exchange, { title: "Settings", options: [...options, file] }),
  );
  if (setting === "file") {
    await editFile(stage, path);
    for (const text of config.refresh().warnings) view.notice("warning", text);
  } else if (setting) {
    const { key, values } = setting;
    const choices = [undefined, ...values].map((value) => ({ label: `${value ?? "default"}`, value: { value } }));
    const selected = values.indexOf(current(app, key)) + 1;
    const chosen = await stage.dialogs.open((exchange) => pick(exchange, { title: key, options: choices, selected }));
    if (chosen) await save(app, setting, chosen.value);
  }
}

async function save(app: App, { key, source = "user", delay }: Setting, value: unknown): Promise<void> {
  const { config } = app.stage;
  const saved = await updateSettings(config, source, (settings) => ({ ...settings, [key]: value }));
  app.say(`Saved ${key} in ${shortPath(saved, config)}.${delay ? ` It applies from ${delay}.` : ""}`);
  const inForce = current(app, key);
  if (inForce !== value) app.view.notice("warning", `Another settings file sets ${key} to ${inForce}.`);
}
