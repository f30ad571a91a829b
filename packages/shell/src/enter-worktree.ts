import { existsSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { Agent } from "@rein/agent/agent";
import { createWorktree } from "@rein/agent/subagents/worktree";
import { configFromFlags } from "./config-flags.ts";
import { complain } from "./output.ts";
import type { RunFlags } from "./run-flags.ts";

/** `--worktree`: moves the process into a worktree, which is kept afterwards, before the real run starts. */
export async function enterWorktree(flags: RunFlags): Promise<void> {
  const name = typeof flags.worktree === "string" ? flags.worktree : crypto.randomUUID().slice(0, 8);
  const options = { entrypoint: "print", persist: false, model: flags.model, profile: flags.profile } as const;
  const { runtime, session } = await Agent.create(await configFromFlags(flags), options);
  const { path } = await createWorktree(runtime, session, name);
  pinPaths(flags);
  // The same folder of the copy, whose settings and instructions the user expects.
  const folder = join(path, relative(runtime.config.projectRoot, runtime.config.cwd));
  process.chdir(existsSync(folder) ? folder : path);
  complain(`rein: Working in ${path}. Remove it with \`git worktree remove\` when you are done.`);
}

/** The paths on the command line were typed in the directory that is about to be left. */
function pinPaths(flags: RunFlags): void {
  const pin = (value: string): string => (/^(~|\s*\{)/.test(value) ? value : resolve(value));
  for (const key of ["addDir", "pluginDir", "mcpConfig"] as const) flags[key] &&= flags[key].map(pin);
  for (const key of ["settings", "systemPromptFile", "appendSystemPromptFile", "dumpRequests"] as const)
    flags[key] &&= pin(flags[key]);
}
