import { existsSync } from "node:fs";
import { oneLine, type ToolContext, ToolError } from "@rein/core";
import type { Limits } from "@rein/settings";
import type { BashInput, BashOutput } from "./bash.ts";
import { Execution, headline } from "./execution.ts";
import type { ShellHost } from "./host.ts";
import type { ShellPool } from "./shell-pool.ts";
import { followDirectory, takeMoves } from "./working-directory.ts";

const PROGRESS_INTERVAL_MS = 100;
/** How much of the latest output goes into a progress event. */
const PROGRESS_CHARS = 2000;

export interface BashCall extends ToolContext {
  host: ShellHost;
  pool: ShellPool;
  input: BashInput;
}

export async function runBash(call: BashCall): Promise<BashOutput> {
  const { host, pool, input, session, signal } = call;
  const { command } = input;
  if (command.includes("\0")) throw new ToolError("A command cannot hold a NUL character. Use printf '\\0'.");
  if (host.secrets.holdsMask(command)) {
    throw new ToolError(
      "The command holds a masked secret, which is not the real value. Have it read the value from its file or variable.",
    );
  }
  if (!existsSync(session.cwd)) {
    throw new ToolError(lines(`The command did not run: ${session.cwd} has gone.`, ...takeMoves(session)));
  }

  const confine = await host.confinerFor(command, input.dangerouslyDisableSandbox === true, session);
  const confinement = await confine?.(pool.argv, signal);
  if (signal.aborted) confinement?.release();
  signal.throwIfAborted();
  const timeoutMs = timeoutOf(input, host.config.limits);
  const execution = new Execution({ host, pool, session, command, timeoutMs, confinement });
  return input.run_in_background ? leaveRunning(execution, call) : waitFor(execution, call);
}

function timeoutOf({ timeout, run_in_background }: BashInput, limits: Limits): number {
  const [usual, longest] = run_in_background
    ? [limits.backgroundDefaultTimeoutMs, limits.backgroundMaxTimeoutMs]
    : [limits.bashDefaultTimeoutMs, limits.bashMaxTimeoutMs];
  return timeout ? Math.min(timeout, Math.max(usual, longest)) : usual;
}

function lines(...parts: (string | undefined)[]): string {
  return parts.filter(Boolean).join("\n");
}

async function waitFor(execution: Execution, call: BashCall): Promise<BashOutput> {
  const { host, input, session, signal, progress } = call;
  const { output } = execution;
  const { limits, env } = host.config;
  let shown = 0;
  const ticker = setInterval(() => {
    if (output.bytes > shown) progress(output.latest(PROGRESS_CHARS, shown));
    shown = output.bytes;
  }, PROGRESS_INTERVAL_MS);
  const interrupt = (): void => execution.kill("Interrupted");
  signal.addEventListener("abort", interrupt);
  const moved = Promise.withResolvers<undefined>();
  const move = (): void => moved.resolve(undefined);
  host.foreground.add(move);
  const ending = await Promise.race([execution.ended, moved.promise]).finally(() => {
    host.foreground.delete(move);
    clearInterval(ticker);
    signal.removeEventListener("abort", interrupt);
  });
  if (!ending) {
    execution.limitTime(limits.backgroundDefaultTimeoutMs);
    const started = leaveRunning(execution, call);
    return { ...started, stderr: lines(started.stderr, "The user moved it to the background.") };
  }

  const { status, killed, cwd, refusals } = ending;
  const reset = cwd && followDirectory(session, cwd, env);
  const notes = lines(...refusals, reset, ...takeMoves(session));
  // Without a final directory the shell did not reach the end, so the status is not that of the last program.
  const meaning =
    status === 1 && cwd ? (await import("./exit-status.ts")).meaningOfStatusOne(input.command) : undefined;
  const failed = killed !== undefined || (status !== 0 && !meaning);
  const previewChars = Math.min(limits.bashPreviewChars, limits.bashOutputMaxChars);
  const whole = output.whole(failed ? previewChars : limits.bashOutputMaxChars);
  const stdout = (whole ?? output.preview(previewChars)).trimEnd();
  output.file?.close();
  if (failed) throw new ToolError(lines(headline(ending), stdout, notes));
  return {
    stdout,
    stderr: notes,
    interrupted: false,
    ...(meaning && { returnCodeInterpretation: meaning }),
    ...(output.file && { persistedOutputPath: execution.outputPath, persistedOutputSize: output.file.size }),
  };
}

function leaveRunning(execution: Execution, call: BashCall): BashOutput {
  const { host, input, session, toolUseId } = call;
  const { id, output, outputPath } = execution;
  const file = output.save();
  let stopped = false;
  host.tasks.add({
    id,
    kind: "shell",
    description: oneLine(input.description || input.command, 100),
    outputFile: outputPath,
    owner: session,
    toolUseId,
    stop() {
      stopped = true;
      execution.kill("Stopped");
    },
    done: execution.ended.then((ending) => {
      file.close();
      if (stopped) return { status: "stopped", report: "" };
      const incomplete = file.problem && `The file ${file.problem}.`;
      const latest = output.latest(host.config.limits.backgroundReportChars).trimEnd();
      const report = lines(headline(ending), latest, incomplete, ...ending.refusals);
      return { status: ending.status === 0 && !ending.killed ? "completed" : "failed", report };
    }),
  });
  return {
    stdout: "",
    stderr: lines(...takeMoves(session)),
    interrupted: false,
    backgroundTaskId: id,
    persistedOutputPath: outputPath,
  };
}
