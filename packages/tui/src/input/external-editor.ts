import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { shellQuote, UserError } from "@rein/core";
import { type Config, readTextFile } from "@rein/settings";
import type { Stage } from "../stage.ts";

async function runEditor({ cwd, env }: Config, path: string): Promise<void> {
  const editor = env.VISUAL || env.EDITOR || "vi";
  const command = ["/bin/sh", "-c", `${editor} ${shellQuote(path)}`];
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const status = await Bun.spawn(command, { cwd, env, stdio: ["inherit", "inherit", "inherit"] }).exited;
  if (status !== 0)
    throw new UserError(`The editor (${editor}) ended with status ${status}. Set EDITOR to choose another.`);
}

export function editFile(stage: Stage, path: string): Promise<void> {
  return stage.lend(() => runEditor(stage.config, path));
}

export async function editDraft(stage: Stage, draft: { text: string }): Promise<void> {
  const directory = mkdtempSync(join(tmpdir(), "rein-"));
  const path = join(directory, "prompt.md");
  try {
    writeFileSync(path, draft.text);
    await stage.lend(async () => {
      await runEditor(stage.config, path);
      // Before the terminal comes back, or this would wipe out the keys that were typed ahead.
      draft.text = readTextFile(path)?.trimEnd() ?? draft.text;
    });
  } finally {
    rmSync(directory, { recursive: true, force: true });
  }
}
