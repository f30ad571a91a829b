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
  process.chdir(path);
  complain(`rein: Working in ${path}. Remove it with \`git worktree remove\` when you are done.`);
}
