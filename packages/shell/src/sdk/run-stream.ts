import { messageOf, textBlock } from "@rein/core";
import { configFromFlags } from "../config-flags.ts";
import type { RunFlags } from "../run-flags.ts";
import { Channel } from "./channel.ts";
import { parseInitialize } from "./initialize.ts";
import { type ControlRequest, type Input, parseInput } from "./input.ts";
import { readLines } from "./lines.ts";
import { StreamSession } from "./stream-session.ts";

/** Later lines wait for these requests. The others may wait for the client themselves, so they run alongside. */
const IN_ORDER = new Set(["set_model", "rewind_files"]);

/** `--input-format stream-json`: serves turns and control requests until standard input ends. */
export async function runStream(argument: string, flags: RunFlags): Promise<void> {
  const config = await configFromFlags(flags);
  const channel = new Channel();
  const answering = new Set<Promise<void>>();
  let session: StreamSession | undefined;

  /** The agent is built at the first line, because an `initialize` there carries part of its configuration. */
  async function open(first?: ControlRequest): Promise<StreamSession> {
    const opening = Promise.try(() =>
      StreamSession.open(config, flags, channel, first && parseInitialize(first.request)),
    );
    if (first) await channel.respond(first.request_id, async () => (await opening).control(first.request));
    const opened = await opening;
    opened.start();
    if (argument) opened.prompts.add({ type: "user", message: { content: [textBlock(argument)] } });
    return opened;
  }

  async function dispatch(input: Input, target: StreamSession): Promise<void> {
    if (input.type === "user") target.prompts.add(input);
    if (input.type === "control_response") channel.settle(input.response);
    if (input.type !== "control_request") return;
    const answered = channel.respond(input.request_id, () => target.control(input.request));
    answering.add(answered);
    void answered.then(() => answering.delete(answered));
    if (IN_ORDER.has(input.request.subtype)) await answered;
  }

  async function take(line: string, number: number): Promise<void> {
    const input = await Promise.try(parseInput, line).catch((error) => new Error(messageOf(error)));
    if (!(input instanceof Error) && input.type === "keep_alive") return;
    if (
      !session &&
      !(input instanceof Error) &&
      input.type === "control_request" &&
      input.request.subtype === "initialize"
    ) {
      session = await open(input);
      return;
    }
    session ??= await open();
    try {
      if (input instanceof Error) throw input;
      await dispatch(input, session);
    } catch (error) {
      session.refuse(`Line ${number} of the input was skipped: ${messageOf(error)}. Correct it and send it again.`);
    }
  }

  try {
    let number = 0;
    for await (const line of readLines(Bun.stdin.stream(), config.limits.clientMessageMaxBytes)) {
      number++;
      if (line.trim()) await take(line, number);
    }
  } catch (error) {
    channel.close();
    if (session) await session.fail(error);
    throw error;
  }
  channel.close();
  session ??= await open();
  await Promise.all(answering);
  await session.finish();
}
