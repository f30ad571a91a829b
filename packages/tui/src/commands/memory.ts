import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { memoryDirectory } from "@rein/settings";
import type { App } from "../app.ts";
import { pick } from "../dialogs/prompts.ts";
import { editFile } from "../input/external-editor.ts";
import { shortPath } from "../text/layout.ts";

export async function run({ stage, agent }: App): Promise<void> {
  const { config, prompt } = agent.runtime;
  const files = new Map<string, string>();
  for (const { path, scope } of await prompt.instructionFiles(agent.session)) files.set(path, `${scope} instructions`);
  // A new CLAUDE.md or CLAUDE.local.md would switch the project's AGENTS.md off.
  if (![...files.keys()].some((path) => basename(path) === "AGENTS.md")) {
    files.set(join(config.projectRoot, "CLAUDE.md"), "project instructions");
    files.set(join(config.projectRoot, "CLAUDE.local.md"), "local instructions");
  }
  if (![...files.values()].includes("user instructions")) {
    files.set(join(config.paths.reinHome, "CLAUDE.md"), "user instructions");
  }
  const memory = memoryDirectory(config);
  if (memory) files.set(join(memory, "MEMORY.md"), "the agent's own notes");

  const options = Array.from(files, ([path, kind]) => ({
    label: shortPath(path, config),
    detail: existsSync(path) ? kind : `${kind}, new`,
    value: path,
  }));
  const path = await stage.dialogs.open((exchange) => pick(exchange, { title: "Edit which file?", options }));
  if (path) await editFile(stage, path);
}
