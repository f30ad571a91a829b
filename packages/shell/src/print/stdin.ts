import { fstatSync } from "node:fs";
import { endsWithin, UserError } from "@rein/core";
import type { Limits } from "@rein/settings";
import { complain } from "../output.ts";

/** The prompt from the argument, standard input or both. */
export async function readPrompt(argument: string, limits: Limits): Promise<string> {
  const prompt = [argument, await readStdin(argument !== "", limits)].filter((part) => part.trim()).join("\n\n");
  if (prompt) return prompt;
  throw new UserError(
    'There is no prompt. Give one right after -p, as in rein -p "fix the failing test", or on standard input.',
  );
}

async function readStdin(optional: boolean, limits: Limits): Promise<string> {
  const stdin = fstatSync(0);
  if (stdin.isCharacterDevice()) return "";

  const reader = Bun.stdin.stream().getReader();
  let read = reader.read();
  if (optional && !(await endsWithin(read, limits.stdinWaitMs))) {
    // A shell pipe may just be slow, but a socket comes from a parent program that forgot to close it.
    const next = stdin.isSocket() ? "Going on without it." : "Waiting for it to end.";
    complain(`rein: Standard input is open and silent. ${next} Redirect it from /dev/null to skip this wait.`);
    if (stdin.isSocket()) return "";
  }

  const chunks: Uint8Array[] = [];
  for (let size = 0; ; read = reader.read()) {
    const { done, value } = await read;
    if (done) return new TextDecoder().decode(Buffer.concat(chunks));
    chunks.push(value);
    size += value.length;
    if (size > limits.stdinMaxBytes) {
      throw new UserError(
        `Standard input is over ${limits.stdinMaxBytes} bytes. Save it to a file and name that instead.`,
      );
    }
  }
}
