import type { TurnResult } from "@rein/core";
import { configFromFlags } from "../config-flags.ts";
import { exitAfterClosing, exitOnSignals } from "../exit.ts";
import type { RunFlags } from "../run-flags.ts";
import { createHeadlessAgent } from "./headless-agent.ts";
import { createPrinter } from "./printers.ts";
import { isFailure } from "./result-message.ts";
import { readPrompt } from "./stdin.ts";

export async function runPrint(argument: string, flags: RunFlags): Promise<void> {
  const config = await configFromFlags(flags);
  const prompt = flags.initOnly ? "" : await readPrompt(argument, config.limits);
  const agent = await createHeadlessAgent(config, flags);

  const printer = await createPrinter(agent, flags);
  let last: TurnResult | undefined;
  let silenced = false;
  let interrupted = false;
  agent.subscribe((event, session) => {
    if (event.type === "turn_end" && !session.subagent) last = event.result;
    if (!silenced) printer.listen(event, session);
  });
  exitOnSignals(agent, () => {
    silenced = true;
  });
  process.once("SIGINT", () => {
    interrupted = true;
    void agent.close();
  });

  await agent.start();
  if (flags.initOnly) await exitAfterClosing(agent, 0);
  await agent.prompt(prompt);
  if (last && !isFailure(last)) await agent.idle();
  if (silenced) return;
  if (last) printer.finish(last);
  await exitAfterClosing(agent, interrupted ? 130 : last && !isFailure(last) ? 0 : 1);
}
