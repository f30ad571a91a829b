import { existsSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { memoryDirectory } from "@rein/settings";
import type { App } from "../app.ts";
import { pick } from "../dialogs/prompts.ts";
import { editFile } from "../input/external-editor.ts";
import { shortPath } from "../text/layout.ts";

export async function run({ stage, agent }: App): Promise<void> {
  const { config, prompt } = agent.runtime;
  const files = new Map<string, string>();
  for (const { path, scope } of await prompt.instructionFiles(agent.session)) files.set(path, `${scope} instructions`);
  files.set(join(config.projectRoot, "CLAUDE.md"), "project instructions");
  files.set(join(config.projectRoot, "CLAUDE.local.md"), "local instructions");
  const memory = memoryDirectory(config);
  if (memory) files.set(join(memory, "MEMORY.md"), "the agent's own notes");

  const options = Array.from(files, ([path, kind]) => ({
    label: shortPath(path, config),
    detail: existsSync(path) ? kind : `${kind}, new`,
    value: path,
  }));
  const path = await stage.dialogs.open((exchange) => pick(exchange, { title: "Edit which file?", options }));
  if (!path) return;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  await editFile(stage, path);
}
