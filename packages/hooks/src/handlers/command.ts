import { existsSync } from "node:fs";
import { abortable, endsWithin } from "@rein/core";
import { type Limits, trySignal } from "@rein/settings";
import type { HandlerOf, RawResult } from "../handler.ts";
import { quotePaths, substitutePaths } from "./path-variables.ts";

/** Sees to it that a process which still runs when rein dies is ended. It must have `marking` in its environment. */
export type Guard = <Child extends Bun.Subprocess>(start: (marking: Record<string, string>) => Child) => Child;

export interface CommandPlace {
  guard: Guard;
  cwd: string;
  env: Record<string, string>;
  limits: Limits;
}

/** Published hooks use bash's syntax, as `sh` is bash where most were written. */
const SHELL = existsSync("/bin/bash") ? ["/bin/bash", "--norc", "-c"] : ["/bin/sh", "-c"];

export async function runCommand(
  { command, args }: HandlerOf<"command">,
  input: string,
  { guard, cwd, env, limits }: CommandPlace,
  signal: AbortSignal,
): Promise<RawResult> {
  const argv = args
    ? [command, ...args].map((word) => substitutePaths(word, env))
    : [...SHELL, quotePaths(command, env)];
  // A session of its own keeps it off the terminal, and lets its children be ended with it.
  const child = guard((marking) =>
    Bun.spawn(argv, {
      cwd,
      env: { ...env, ...marking },
      stdin: Buffer.from(`${input}\n`),
      stderr: "pipe",
      detached: true,
    }),
  );
  const stdout = collect(child.stdout, limits.hookOutputMaxBytes);
  const stderr = collect(child.stderr, limits.hookOutputMaxBytes);
  try {
    const exitCode = await abortable(child.exited, signal);
    // A child left in the background may hold the pipes open for good.
    await endsWithin(Promise.all([stdout.ended, stderr.ended]), limits.hookPipeWaitMs);
    return { exitCode, stdout: stdout.text(), stderr: stderr.text() };
  } catch (error) {
    trySignal(-child.pid, "SIGKILL");
    throw error;
  }
}

function collect(stream: ReadableStream<Uint8Array>, maxBytes: number): { ended: Promise<void>; text(): string } {
  const chunks: Uint8Array[] = [];
  const read = async (): Promise<void> => {
    let size = 0;
    for await (const chunk of stream) {
      if (size < maxBytes) chunks.push(chunk);
      size += chunk.length;
    }
  };
  return { ended: read(), text: () => new TextDecoder().decode(Buffer.concat(chunks)) };
}
