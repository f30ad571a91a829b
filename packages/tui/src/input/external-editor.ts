import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { shellQuote, UserError } from "@rein/core";
import { readTextFile } from "@rein/settings";
import type { Stage } from "../stage.ts";

export async function editFile(stage: Stage, path: string): Promise<void> {
  const { cwd, env } = stage.config;
  const editor = env.VISUAL || env.EDITOR || "vi";
  const command = ["/bin/sh", "-c", `${editor} ${shellQuote(path)}`];
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const status = await stage.lend(
    () => Bun.spawn(command, { cwd, env, stdio: ["inherit", "inherit", "inherit"] }).exited,
  );
  if (status !== 0)
    throw new UserError(`The editor (${editor}) ended with status ${status}. Set EDITOR to choose another.`);
}

export async function editText(stage: Stage, text: string): Promise<string> {
  const directory = mkdtempSync(join(tmpdir(), "rein-"));
  const path = join(directory, "prompt.md");
  try {
    writeFileSync(path, text);
    await editFile(stage, path);
    return readTextFile(path)?.trimEnd() ?? text;
  } finally {
    rmSync(directory, { recursive: true, force: true });
  }
}
