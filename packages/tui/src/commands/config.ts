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

export async function run(app: App): Promise<void> {
  const { stage, view } = app;
  const { config } = stage;
  const current = (key: string): unknown => (config.settings as Record<string, unknown>)[key];
  const path = settingsPath(config, "user");
  const options = settingsOf(app).map((one) => ({
    label: one.key,
    detail: `${current(one.key) ?? "default"}`,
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
    const { key, values, source = "user", delay } = setting;
    const choices = [undefined, ...values].map((value) => ({ label: `${value ?? "default"}`, value: { value } }));
    const selected = values.indexOf(current(key)) + 1;
    const chosen = await stage.dialogs.open((exchange) => pick(exchange, { title: key, options: choices, selected }));
    if (!chosen) return;
    const saved = await updateSettings(config, source, (settings) => ({ ...settings, [key]: chosen.value }));
    app.say(`Saved ${key} in ${shortPath(saved, config)}.${delay ? ` It applies from ${delay}.` : ""}`);
    if (current(key) !== chosen.value) view.notice("warning", `Another settings file sets ${key} to ${current(key)}.`);
  }
  configureStyles(config);
}
