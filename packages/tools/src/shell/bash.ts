import { defineTool, fillTemplate, type Tool } from "@rein/core";
import { type Config, isSwitchedOn } from "@rein/settings";
import * as z from "zod";
import description from "./bash.md" with { type: "text" };
import type { ShellRunner } from "./runner.ts";
import { shellKind } from "./user-shell.ts";
import { leaveMissingDirectory } from "./working-directory.ts";

export type BashInput = {
  command: string;
  timeout?: number;
  description?: string;
  run_in_background?: boolean;
  dangerouslyDisableSandbox?: boolean;
};

export interface BashOutput {
  /** Both streams, in the order written. */
  stdout: string;
  /** rein's own notes. */
  stderr: string;
  interrupted: boolean;
  returnCodeInterpretation?: string;
  backgroundTaskId?: string;
  persistedOutputPath?: string;
  persistedOutputSize?: number;
}

export function bashTool(runner: ShellRunner, config: Config): Tool {
  const { bashDefaultTimeoutMs: usual, bashMaxTimeoutMs } = config.limits;
  return defineTool<BashInput, BashOutput>({
    name: "Bash",
    description: fillTemplate(description, {
      shell: shellKind(config.env),
      usual,
      longest: Math.max(usual, bashMaxTimeoutMs),
    }),
    input: z.object({
      command: z.string(),
      timeout: z.number().min(0).optional(),
      description: z.string().optional().describe("What it does, in a few words"),
      run_in_background: z.boolean().optional(),
      dangerouslyDisableSandbox: z.boolean().optional().describe("Only after the sandbox blocked it; asks the user"),
    }),
    boundsOutput: true,
    normalize(input, session) {
      // Before the rules see the command, so that they judge its paths from where it will run.
      leaveMissingDirectory(session);
      const foregroundOnly = isSwitchedOn(config.env.CLAUDE_CODE_DISABLE_BACKGROUND_TASKS);
      return foregroundOnly ? { ...input, run_in_background: false } : input;
    },
    access: (input) => ({ kind: "shell", command: input.command, unsandboxed: input.dangerouslyDisableSandbox }),
    title: ({ command }) => command,
    run: (input, context) => runner.run(input, context),
    render({ stdout, stderr, backgroundTaskId, persistedOutputPath, returnCodeInterpretation }) {
      const started = backgroundTaskId && `Started task ${backgroundTaskId}. Its output goes to ${persistedOutputPath}`;
      const meaning = returnCodeInterpretation && `Exit code 1: ${returnCodeInterpretation}`;
      return [started, stdout, meaning, stderr].filter(Boolean).join("\n") || "(no output)";
    },
  });
}
