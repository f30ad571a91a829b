import { lazy } from "@rein/core";
import { isSwitchedOn } from "@rein/settings";
import { bashTool } from "@rein/tools/shell/bash";
import { ShellRunner } from "@rein/tools/shell/runner";
import { taskStopTool } from "@rein/tools/shell/task-stop";
import type { Feature } from "../feature.ts";
import type { Listener, Runtime } from "../runtime.ts";

export interface ShellFeature extends Feature {
  /** Scripts sourced before each command: where hooks write through CLAUDE_ENV_FILE. */
  readonly envFiles: string[];
  /** Stops waiting for the commands that are running. Each goes on as a background task. */
  moveToBackground(): void;
}

export function shellFeature(runtime: Runtime): ShellFeature {
  const { config, secrets, tasks, sandbox } = runtime;
  const envFiles = config.env.CLAUDE_ENV_FILE ? [config.env.CLAUDE_ENV_FILE] : [];
  const foreground = new Set<() => void>();
  const runner = new ShellRunner({
    config,
    secrets,
    tasks,
    foreground,
    envFiles,
    pluginDirectories: () => runtime.extensions.binDirectories,
    searchDirectory: async () => (await import("@rein/search/programs")).searchBinDirectory(),
    confinerFor: (command, unsandboxed, session) => sandbox.confinerFor(command, unsandboxed, session),
  });
  const tools = lazy(() => [bashTool(runner, config), taskStopTool(tasks)]);

  // A person's session will want the shell, and has time to spare during the first reply. A script's may never.
  const warmUp: Listener = (event) => {
    if (event.type !== "stream" || event.event.type !== "content_block_start") return;
    const block = event.event.content_block;
    if (runtime.options.entrypoint === "print" && !(block.type === "tool_use" && block.name === "Bash")) return;
    runtime.listeners.delete(warmUp);
    runner.warm();
  };
  runtime.listeners.add(warmUp);

  function moveToBackground(): void {
    if (isSwitchedOn(config.env.CLAUDE_CODE_DISABLE_BACKGROUND_TASKS)) return;
    for (const move of foreground) move();
  }

  return { envFiles, moveToBackground, tools, close: () => runner.close() };
}
